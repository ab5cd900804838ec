# frozen_string_literal: true

require_relative 'support/docker_run'

Acceptance.describe 'Units that cannot be updated in one go', pairs: [['classic', 8]] do
  include DockerRun

  # The unit has removed the old container by then, and the agent is waiting for the new one.
  def killing_once(name)
    { before_start: "! rm #{host.path("kill-#{name}")} || kill -KILL $(cat #{host.path('pid')})" }
  end

  before(:context) do
    host.install_agent("echo $$ >#{host.path('pid')}; exec #{Lab::Host::AGENT.shellescape} \"$@\"")
    hiera('docker::runs': instances(
      good: killing_once('good'), waiting: { image: 'good' }, bad: killing_once('bad'),
      pulling: { pull_on_start: true }, vpn: {},
      kept: { remove_container_on_start: false, remove_container_on_stop: false }
    ))
    names = %w[good bad pulling kept vpn]
    names.each { |name| release(name, '1') }
    step(awaiting: [*names, 'waiting'])
    release('client', '1')
    engine.docker('run', '--detach', '--name=client', '--network=container:vpn', registry['client'])

    names.each { |name| release(name, '2') }
    release('bad', '2', Cmd: %w[/busybox false])
    %w[good bad].each { |name| host.write("kill-#{name}", '') }
    @killed = step(awaiting: %w[good])
    @halfway = versions_running_in('good', 'waiting')
    @repair = step
  end

  it 'finishes in the next run what a killed agent began, and restarts nothing twice' do
    expect([@killed, @repair].map { |each| each.run.outcome(image('good')) }).to eq(%i[failed changed])
    expect([@halfway, versions_running_in('good', 'waiting')]).to eq([%w[2 1], %w[2 2]])
    expect((@killed.starts + @repair.starts) - %w[bad]).to eq(%w[good waiting])
  end

  it 'rolls back in the next run a bad image that a killed agent left' do
    expect(@killed.run.logged('err', registry['bad'])).not_to include('rolled back')
    expect(@repair.run.logged('err', registry['bad'])).to include('rolled back')
    expect(@repair.units).to include('docker-bad')
    expect(versions_running_in('bad')).to eq(%w[1])
  end

  it 'refuses a unit that pulls or that keeps its container, and names the remedy' do
    expect(@repair.run.logged('err', registry['pulling'])).to include('will not restart', 'pull_on_start')
    expect(@repair.run.logged('err', registry['kept'])).to include('will not restart', 'remove_container_on_start')
  end

  it 'refuses a unit whose restart would cut off a container that joins it' do
    expect(@repair.run.logged('err', registry['vpn'])).to include('will not restart', 'container client')
  end

  it 'neither stops nor pulls anything for a refusal' do
    expect(@killed.units + @repair.units).not_to include('docker-pulling', 'docker-kept')
    expect(versions_running_in('pulling', 'kept')).to all(eq('1'))
    expect(%w[pulling kept].map { |name| engine.version_of(registry[name]) }).to all(eq('1'))
  end
end
