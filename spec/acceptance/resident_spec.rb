# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe 'Puppet beside the resident agent', pairs: [Acceptance::NEWEST] do
  def updates_of(name)
    JSON.parse(host.run('docker-digest', 'history', registry[name], '--json').output).fetch('events')
  end

  before(:context) do
    %w[eager patient].each { |name| push_and_pull(name, '1') && run_container(name, registry[name]) }
    manifest = <<~PUPPET
      #{declare('eager', "containers => ['eager'], between_runs => true")}
      #{declare('patient', "containers => ['patient'], between_runs => true, action => report")}
      notice("images in the fact: ${facts['docker_image_digests']['images'].size}")
    PUPPET
    @resident = host.serve('--tag-resolution-interval', '1s', '--action', 'restart', '--settle', '100ms')
    @starts = host.agent_starts_during { @first = host.apply(manifest) }

    %w[patient eager].each { |name| registry.push(name, '2') }
    # Each `history` starts a JVM, so the wait begins with a cheaper check.
    Lab.await('the new tag') { engine.version_of(registry['eager']) == '2' }
    Lab.await('the update') { updates_of('eager').any? }
    @between = %w[eager patient].map { |name| engine.version_running_in(name) }
    @catch_up = host.apply(manifest)

    @resident.stop
    @resident = host.serve('--tag-resolution-interval', '1h')
    registry.push('patient', '3')
    @after_restart = host.apply(manifest)
    @resident.stop
    @starts_alone = host.agent_starts_during { @alone = host.apply(manifest) }
  end

  after(:context) { @resident&.stop }

  it 'serves the fact and the type with no JVM start' do
    expect(@first).to have_attributes(status: 0, output: include('images in the fact: 2'))
    expect(@starts).to be_empty
  end

  it 'changes an image between runs only if the resource allows it' do
    expect(@between).to eq(%w[2 1])
  end

  it 'gives subscribers one event for that change, and does not restart again' do
    expect(@catch_up.events(image('eager'))).to match([include('changed outside Puppet')])
    expect(updates_of('eager').map { |event| event['by'] }).to eq(['resident'])
  end

  it 'asks the registry again in each Puppet run' do
    expect(@after_restart.outcome(image('patient'))).to eq(:changed)
    expect(engine.version_running_in('patient')).to eq('3')
  end

  it 'falls back to a child process once the agent has stopped' do
    expect(@alone.status).to eq(0)
    expect(@starts_alone).to eq(['api'])
  end
end
