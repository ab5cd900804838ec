# frozen_string_literal: true

require_relative 'support/installing'

Acceptance.describe_with_all 'A bare host, with the module from its tarball', pairs: [Acceptance::OLDEST] do
  include Installing

  def install_module
    FileUtils.cp(artefact("#{Installing::NAME}-#{Installing::VERSION}.tar.gz"), tarball = host.path('module.tar.gz'))
    host.puppet('module', 'install', '--ignore-dependencies', '--target-dir', host.path('modules'), tarball)
  end

  # Java reads a jar from its end, so the changed jar still runs.
  def change_jar_in_module
    jar = host.path('modules/docker_image_digest/files/docker-digest.jar')
    File.binwrite(jar, "newer\n".b + File.binread(jar))
  end

  def resolve_as_puppet
    client = 'UNIXSocket.open("/run/docker-digest/agent-resolver.sock") { |to| to.puts(ARGV[0]); puts to.gets }'
    request = JSON.generate(op: 'resolve', images: [registry['app']])
    host.run('runuser', '--user=puppet', '--', 'ruby', '-rsocket', '-e', client, request).output
  end

  before(:context) do
    run_outdated_container
    @bare = [java?, host.run('test', '-e', "#{Lab::CHECKOUT}/lib").status.zero?]
    @module = install_module
    @noop = step('--noop')
    @first = step
    @java = java?
    @second = step
    host.run('useradd', '--system', 'puppet')
    @deployers = release_after_reboot
    @resolved = resolve_as_puppet
    @rebooted = step(package_source: '/unreachable/agent.deb')

    change_jar_in_module
    @upgrade = step
    @upgraded_jar = File.binread(on_disk('/usr/lib/docker-digest/docker-digest.jar'), 5)

    FileUtils.cp(deb, host.path('agent.deb'))
    @to_package = step(package_source: host.path('agent.deb'))
    @runtimes = [runtime]
    @to_jar = step
    @runtimes << runtime
    @home = Dir.children(on_disk('/usr/lib/docker-digest'))
    @final_deployers = deployers
    @removed = step(package_ensure: 'absent')
  end

  it 'starts without Java or the checkout, and installs the module' do
    expect(@bare).to eq([false, false])
    expect(@module).to have_attributes(status: 0)
  end

  it 'neither fails nor installs under noop' do
    expect(@noop).to have_attributes(status: 0, paths: [], service: nil, settings: nil, web: '1')
    expect(@noop.run.resources(:noop)).to include('Package[default-jre-headless]', image('app'))
  end

  it 'installs Java and the agent, starts the service and updates the container, all in the first run' do
    expect(@first).to have_attributes(status: 2, service: be, package: nil, settings: Installing::SETTINGS, web: '2')
    expect(@first.run.output).not_to match(/^(Warning|Error).*docker.(image.)?digest/i)
    expect(@java).to be(true)
  end

  it 'changes nothing in the second run' do
    expect(@second).to have_attributes(status: 0, service: @first.service)
  end

  it 'runs the service after a reboot, which updates the container from within its sandbox' do
    expect(@deployers).to eq(%w[puppet resident])
    expect(@rebooted).to have_attributes(service: be, web: '3')
    expect(@rebooted.run.events(image('app'))).to match([include('changed outside Puppet')])
    expect(@rebooted.service).not_to eq(@first.service)
  end

  it 'continues with the jar if the package that would replace it cannot be downloaded' do
    expect(@rebooted.run.resources(:failed)).to eq(['File[/var/cache/docker-digest.deb]'])
    expect(@rebooted.run.outcome(image('app'))).to eq(:changed)
  end

  it 'resolves for the user puppet from within that sandbox' do
    expect(@resolved).to include('"digest":"sha256:')
  end

  it "upgrades to a newer module's jar" do
    expect(@upgrade).to have_attributes(status: 2, service: be)
    expect(@upgrade.service).not_to eq(@rebooted.service)
    expect(@upgraded_jar).to eq('newer')
  end

  it 'switches to the package and back, and keeps its state' do
    expect(@to_package).to have_attributes(status: 2, package: "#{Installing::VERSION}-1")
    expect(@to_jar).to have_attributes(status: 2, package: nil, paths: @upgrade.paths)
    expect(@runtimes).to eq(%w[/usr/lib/docker-digest/runtime/bin/java /usr/bin/java])
    expect(@home).to contain_exactly('docker-digest', 'docker-digest.jar', /\Aclasses-.*jsa\z/)
    expect(@final_deployers).to eq(@deployers)
  end

  it 'removes the agent, and leaves the container and the state' do
    expect(@removed).to have_attributes(status: 2, paths: [], service: nil, settings: nil, web: '3')
    expect(Dir.children(on_disk('/var/lib/docker-digest'))).to include(/history/)
  end
end
