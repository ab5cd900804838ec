# frozen_string_literal: true

require_relative 'support/docker_run'

Acceptance.describe 'Units that cannot be updated in one run', pairs: [Acceptance::NEWEST] do
  include DockerRun

  # The unit has removed the old container by then, and the agent is waiting for the new one.
  def killing_once(name)
    { before_start: "! rm #{host.path("kill-#{name}")} || kill -KILL $(cat #{host.path('pid')})" }
  end

  def retire(name)
    host.systemctl('stop', "docker-#{name}")
    host.run('rm', "/etc/systemd/system/docker-#{name}.service")
    host.systemctl('daemon-reload')
  end

  before(:context) do
    host.install_agent("echo $$ >#{host.path('pid')}; exec #{Lab::Host::AGENT.shellescape} \"$@\"")
    runs = instances(
      good: killing_once('good'), waiting: { image: 'good' }, bad: killing_once('bad'),
      retired: killing_once('retired'), vpn: {}, orphaned: {}, migrated: { pull_on_start: true },
      pulling: { before_start: "docker pull #{registry['pulling']}" },
      kept: { remove_container_on_start: false, remove_container_on_stop: false }
    )
    hiera('docker::runs': runs)
    names = %w[good bad retired pulling migrated kept vpn orphaned]
    names.each { |name| release(name, '1') }
    engine.docker('pull', registry['orphaned'])
    step(awaiting: [*names, 'waiting'])
    @script = host.machine.file('/usr/local/bin/docker-run-migrated-start.sh')
    @first_script = File.read(@script)
    # As it was written before this module was installed. It is a new file, as a shell is still reading the old one.
    File.delete(@script)
    pulling = @first_script.sub(/^(?=\S*docker create)/, "docker pull #{registry['migrated']}\n")
    File.write(@script, pulling, perm: 0o755)
    release('client', '1')
    engine.docker('run', '--detach', '--name=client', '--network=container:vpn', registry['client'])

    # On this store a build deletes an image whose only name it takes, even if a container uses it.
    host.write('build/Dockerfile', "FROM scratch\nUSER 1\n")
    engine.docker('build', '--tag', registry['orphaned'], host.path('build'))

    names.each { |name| release(name, '2') }
    release('bad', '2', Cmd: %w[/busybox false])
    %w[good bad retired].each { |name| host.write("kill-#{name}", '') }
    @killed = step(awaiting: %w[good])
    @halfway = versions_running_in('good', 'waiting')
    retire('retired')
    hiera('docker::runs': runs.reject { |title, _| title == :retired })
    @resumed = step(awaiting: %w[migrated])
  end

  it 'resumes the update of a killed agent in the next run, and restarts nothing twice' do
    expect([@killed, @resumed].map { |each| each.run.outcome(image('good')) }).to eq(%i[failed changed])
    expect([@halfway, versions_running_in('good', 'waiting')]).to eq([%w[2 1], %w[2 2]])
    expect((@killed.starts + @resumed.starts) - %w[bad retired migrated]).to eq(%w[good waiting])
  end

  it 'rolls back in the next run a bad image that a killed agent left' do
    expect(@killed.run.logged('err', registry['bad'])).not_to include('rolled back')
    expect(@resumed.run.logged('err', registry['bad'])).to include('rolled back')
    expect(@resumed.units).to include('docker-bad')
    expect(versions_running_in('bad')).to eq(%w[1])
  end

  it 'does not report a unit as updated that was removed before the update was resumed' do
    expect(@killed.run.outcome(image('retired'))).to eq(:failed)
    expect(engine.running).not_to include('retired')
    expect(host.run('docker-digest', 'history', registry['retired']).stdout).to match(/failed.*removed or masked unit/)
  end

  it 'takes pull_on_start out of the start script, and then updates the unit' do
    expect([@first_script, File.read(@script)].join).not_to include('docker pull')
    expect(versions_running_in('migrated')).to eq(%w[2])
  end

  it 'refuses a unit that pulls or that keeps its container, and names the remedy' do
    expect(@resumed.run.logged('err', registry['pulling'])).to include('will not restart', 'pull_on_start')
    expect(@resumed.run.logged('err', registry['kept'])).to include('will not restart', 'remove_container_on_start')
  end

  it 'refuses a unit whose restart would cut off a container that joins it' do
    expect(@resumed.run.logged('err', registry['vpn'])).to include('will not restart', 'container client')
  end

  it 'refuses a unit whose image is gone, because it could not be rolled back' do
    expect(@resumed.run.logged('err', registry['orphaned'])).to include('will not restart', 'could not be rolled back')
    expect(versions_running_in('orphaned')).to eq(%w[1])
  end

  it 'neither stops nor pulls anything for a refusal' do
    expect(@killed.units + @resumed.units).not_to include('docker-pulling', 'docker-kept')
    expect(versions_running_in('pulling', 'kept')).to all(eq('1'))
    expect(%w[pulling kept].map { |name| engine.version_of(registry[name]) }).to all(eq('1'))
  end
end
