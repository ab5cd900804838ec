# frozen_string_literal: true

require_relative 'support/acceptance'

# The host is unprivileged, so its units use Podman's remote client. That labels a container as the local one does.
Acceptance.describe "Podman's units", pairs: [['podman', 8]] do
  names = %w[good bad revived scripted]

  def host_class
    Lab::SystemdHost
  end

  def start_unit(name, command)
    File.write(host.machine.file("/etc/systemd/system/container-#{name}.service"), <<~UNIT)
      [Service]
      Environment=PODMAN_SYSTEMD_UNIT=%n CONTAINER_HOST=#{engine.url}
      Environment=LD_LIBRARY_PATH=#{Dir["#{Lab::CACHE}/tools/usr/lib/*-linux-gnu"].first}
      ExecStart=#{Lab::CACHE}/tools/usr/bin/podman #{command}
      ExecStop=-#{Lab::CACHE}/tools/usr/bin/podman stop #{name}
    UNIT
    host.systemctl('start', "container-#{name}")
  end

  before(:context) do
    names.each { |name| release(name, '1') }
    %w[revived scripted].each do |name|
      engine.docker('create', '--network=none', "--name=#{name}",
                    "--label=PODMAN_SYSTEMD_UNIT=container-#{name}.service", registry[name])
    end
    start_unit('scripted', 'version')
    start_unit('revived', 'start --attach revived')
    %w[good bad].each { |name| start_unit(name, "run --replace --network=none --name=#{name} #{registry[name]}") }
    Lab.await('the containers') { engine.running == %w[bad good revived] }
    @before = host.invocations('container-*')

    %w[good revived scripted].each { |name| release(name, '2') }
    release('bad', '2', Cmd: %w[/busybox false])
    @run = host.apply(names.map { |name| declare(name, "containers => '#{name}'") }.join)
    @restarted = host.invocations('container-*').reject { |unit, id| @before[unit] == id }.keys
  end

  it 'restarts the unit that the label names' do
    expect(@run.outcome(image('good'))).to eq(:changed), @run.inspect
    expect(@restarted).to include('container-good')
    expect(versions_running_in('good')).to eq(%w[2])
  end

  it 'rolls a bad image back through the unit' do
    expect(@run.logged('err', registry['bad'])).to include('rolled back')
    expect(@restarted).to include('container-bad')
    expect(versions_running_in('bad')).to eq(%w[1])
  end

  it 'leaves the container of a stopped unit that may not make another' do
    expect(@run.logged('err', registry['scripted'])).to include('will not restart', 'is stopped')
    expect(engine.docker('ps', '--all')).to include('scripted')
  end

  it 'refuses a unit that only starts an existing container' do
    expect(@run.logged('err', registry['revived'])).to include('will not restart', '--new')
    expect(host.invocations('container-revived')).to eq(@before.slice('container-revived'))
  end
end
