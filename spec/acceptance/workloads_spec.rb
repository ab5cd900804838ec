# frozen_string_literal: true

require_relative 'support/acceptance'

Acceptance.describe 'The workloads of docker_image_digest', pairs: [Acceptance::NEWEST] do
  def start_workloads
    { 'named' => 'some', 'unnamed' => 'some', 'any' => 'all', 'young' => 'young', 'mature' => 'mature' }
      .each { |container, name| run_container(container, registry[name]) }
    engine.docker('run', '--detach', '--name=opted-out', '--label=docker-digest.enable=false', registry['all'])
    engine.docker('swarm', 'init', '--advertise-addr=127.0.0.1')
    engine.docker('service', 'create', '--detach', '--name=api', '--update-monitor=1s', registry['api'])
  end

  def tasks
    engine.running.grep(/\Aapi\./)
  end

  before(:context) do
    names = %w[some all young mature api]
    names.each { |name| release(name, '1') }
    start_workloads
    Lab.await('the service') { tasks.any? }
    manifest = <<~PUPPET
      class { 'docker_image_digest':
        settings => { settle => '100ms', parallel => 2, images => { '#{registry['young']}' => { min_age => '1h' } } },
      }
      #{declare('some', "containers => ['named', 'not-yet']")}
      #{declare('all', "containers => '*', settle => 1, keep => 0, action => pull")}
      #{declare('young', "containers => 'young'")}
      #{declare('mature', "containers => 'mature', min_age => '1s'")}
      #{declare('api', "services => 'api'")}
    PUPPET

    @api = names.map { |name| release(name, '2') }.last
    @noop_starts = engine.starts_during { @noop = host.apply(manifest, '--noop') }
    sleep 1 # The minimum age of `mature`, which the noop run saw first.
    @starts = engine.starts_during { @update = host.apply(manifest) }
    @later_starts = engine.starts_during { @later = host.apply(manifest) }
  end

  it 'restarts nothing under noop' do
    expect(%w[some all api].map { |name| @noop.outcome(image(name)) }).to all(eq(:noop))
    expect(@noop_starts).to be_empty
  end

  it 'restarts the named containers, and for `*` those that have not opted out' do
    expect(@starts).to match_array(['named', 'any', 'mature', *tasks]), @update.inspect
    expect(versions_running_in('named', 'unnamed', 'any', 'opted-out')).to eq(%w[2 1 2 1])
  end

  it 'holds new content back for the `min_age` of the resource or the settings, which is no change' do
    expect(%w[young mature].map { |name| @update.outcome(image(name)) }).to eq(%i[unchanged changed])
    expect(versions_running_in('young', 'mature')).to eq(%w[1 2])
  end

  it 'keeps the previous image, except with `keep => 0`' do
    kept = %w[mature all].map { |name| engine.images.grep(%r{\Adocker-digest\S*/#{name}\b}).any? }

    expect(kept).to eq([true, false]), engine.images.join("\n")
  end

  it 'puts a service on the tag and its new digest' do
    expect(engine.docker('service', 'inspect', '--format={{.Spec.TaskTemplate.ContainerSpec.Image}}', 'api'))
      .to eq("#{registry['api:latest']}@#{@api.digest}")
    expect(versions_running_in(*tasks)).to eq(%w[2])
  end

  it 'changes nothing in the next run' do
    expect(@later).to have_attributes(status: 0)
    expect(@later_starts).to be_empty
  end
end
