# frozen_string_literal: true

require_relative 'support/acceptance'

# The host is unprivileged, so its units use Podman's remote client. That labels a container as the local client does.
Acceptance.describe_with_all "Podman's units", pairs: [['podman', 8]] do
  names = %w[good bad revived scripted pulling played]

  def host_class
    Lab::SystemdHost
  end

  def start_unit(name, command, *settings)
    host.write_unit("container-#{name}", <<~UNIT)
      [Service]
      Environment=PODMAN_SYSTEMD_UNIT=%n CONTAINER_HOST=#{engine.url}
      Environment=LD_LIBRARY_PATH=#{Dir["#{Lab::CACHE}/tools/usr/lib/*-linux-gnu"].first}
      ExecStart=#{Lab::CACHE}/tools/usr/bin/podman #{command}
      ExecStop=-#{Lab::CACHE}/tools/usr/bin/podman stop #{name}
      #{settings.join("\n")}
    UNIT
    host.systemctl('start', "container-#{name}")
  end

  def play(name, **container)
    labels = { PODMAN_SYSTEMD_UNIT: "container-#{name}.service" }
    containers = [{ name: 'app', image: registry[name], **container }]
    spec = { hostNetwork: true, restartPolicy: 'Never', containers: containers }
    pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: name, labels: labels }, spec: spec }
    File.write(host.machine.file("/etc/#{name}.yaml"), JSON.generate(pod))
    start_unit(name, "kube play --replace /etc/#{name}.yaml", 'Type=oneshot', 'RemainAfterExit=yes')
  end

  before(:context) do
    FileUtils.mkdir_p(File.dirname(settings = host.machine.file(Lab::Host::SETTINGS)))
    File.write(settings, "settle: 2s\n")
    names.each { |name| release(name, '1') }
    %w[revived scripted].each do |name|
      engine.docker('create', '--network=none', "--name=#{name}",
                    "--label=PODMAN_SYSTEMD_UNIT=container-#{name}.service", registry[name])
    end
    start_unit('scripted', 'version')
    start_unit('revived', 'start --attach revived')
    %w[good bad].each { |name| start_unit(name, "run --replace --network=none --name=#{name} #{registry[name]}") }
    engine.docker('tag', registry['revived'], 'localhost/pause')
    play('pulling')
    play('played', imagePullPolicy: 'IfNotPresent')
    Lab.await('the containers') do
      # These start at the same time, and one has been seen not to come up.
      host.systemctl('start', *%w[bad good revived].map { |name| "container-#{name}" })
      engine.running.grep_v(/infra/) == %w[bad good played-app pulling-app revived]
    end
    @before = host.invocations('container-*')

    %w[good revived scripted].each { |name| release(name, '2') }
    %w[bad pulling played].each { |name| release(name, '2', Cmd: %w[/busybox false]) }
    resources = names.map { |name| declare(name, "containers => '#{name == 'scripted' ? name : '*'}'") }
    @run = host.apply("#{resources.join}#{reference('played')} { health_timeout => '8s' }")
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

  it 'refuses a pod that pulls at each start, and rolls back a pod that does not' do
    expect(@run.logged('err', registry['pulling'])).to include('will not restart', 'imagePullPolicy: IfNotPresent')
    expect(@run.logged('err', registry['played'])).to include('rolled back')
    expect(@restarted & %w[container-pulling container-played]).to eq(%w[container-played])
    expect(versions_running_in('pulling-app', 'played-app')).to eq(%w[1 1])
  end

  it 'leaves the container of a stopped unit that might not create a new one' do
    expect(@run.logged('err', registry['scripted'])).to include('will not restart', 'is stopped')
    expect(engine.docker('ps', '--all')).to include('scripted')
  end

  it 'refuses a unit that only starts an existing container' do
    expect(@run.logged('err', registry['revived'])).to include('will not restart', '--new')
    expect(host.invocations('container-revived')).to eq(@before.slice('container-revived'))
  end
end
