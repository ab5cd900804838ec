# frozen_string_literal: true

require 'digest'
require_relative 'support/installing'
require_relative '../../scripts/lab/lib/lab/web_server'

Acceptance.describe 'A bare host, with the module from git', pairs: [Acceptance::NEWEST] do
  include Installing

  def command(*words)
    Lab::Command.output({}, *words)
  end

  # A repository with the checkout's files as they are now, committed or not.
  def deploy_with_r10k
    command('git', 'init', '--bare', '--initial-branch=main', repository = "#{@dir}/module.git")
    git = ['git', '-C', Lab::CHECKOUT, "--git-dir=#{repository}", '--work-tree=.']
    command(*git, 'add', '--all')
    command(*git, '-c', 'user.name=lab', '-c', 'user.email=lab@localhost', 'commit', '--message=Release')
    host.write('Puppetfile', "mod 'docker_image_digest', git: 'file://#{repository}', branch: 'main'\n")
    command("#{Lab::SCRIPTS}/r10k", 'puppetfile', 'install', '--puppetfile', host.path('Puppetfile'),
            '--moduledir', host.path('modules'))
  end

  # The same package as revision 2, in a module of the site.
  def publish_upgrade
    command('dpkg-deb', '--raw-extract', deb, root = "#{@dir}/upgrade")
    command('sed', '--in-place', '/^Version:/s/-1$/-2/', "#{root}/DEBIAN/control")
    files, = FileUtils.mkdir_p(host.path('modules/profile/files'))
    command('dpkg-deb', '-Znone', '--build', root, "#{files}/agent.deb")
    { package_source: 'puppet:///modules/profile/agent.deb' }
  end

  def as_nobody
    host.run('runuser', '--user=nobody', '--', 'docker-digest', 'resolve', registry['app'])
  end

  def files_with(text)
    host.run('grep', '--recursive', '--files-with-matches', text, '/etc/docker-digest').stdout.split
  end

  # As if the agent had been installed by hand.
  def step_without_download(*options, **parameters)
    File.delete(on_disk('/var/cache/docker-digest.deb'))
    step(*options, **parameters)
  end

  def install_over_https
    web = Lab::WebServer.new(File.dirname(deb), host.path('web.pem'))
    source = { package_source: web[File.basename(deb)], package_checksum: Digest::SHA256.file(deb).hexdigest }
    trust = ['--ssl_trust_store', web.certificate]
    steps = [step(*trust, '--noop', **source), step(*trust, **source, package_checksum: '0' * 64),
             step(*trust, **source), step(*trust, **source)]
    web.stop
    [*steps, step_without_download(*trust, package_source: source[:package_source])]
  ensure
    web&.stop
  end

  before(:context) do
    run_outdated_container
    deploy_with_r10k
    @no_jar = host.puppet('apply', '--execute', 'include docker_image_digest')
    @noop, @tampered, @first, @second, @outage = install_over_https
    @deployers = release_after_reboot

    source = publish_upgrade
    @upgrade = step(**source)
    @deployers_after_upgrade = deployers
    runtime
    File.chmod(0o600, on_disk(Lab::Host::SETTINGS))
    @secret = step(**source, settings: { 'notify-url' => "http://#{registry.address}/hunter2" })
    Lab.await('the service to reload') { journal.include?('the settings were read again') }
    @other_user = as_nobody
    @readable = host.run('runuser', '--user=nobody', '--', 'grep', '--recursive', 'hunter2', '/etc/docker-digest')
    @secret_files = files_with('hunter2')
    @listen = step(**source, settings: { listen: '127.0.0.1:9464' })
    Lab.await('the service to listen') { host.run('ss', '--no-header', '--listening', 'src', ':9464').stdout != '' }
    @secret_files_later = files_with('hunter2')
    File.chmod(0o600, on_disk(Lab::Host::SETTINGS))
    @mistyped = step(**source, settings: { timeuot: '5s' })
    @mistyped_mode = File.stat(on_disk(Lab::Host::SETTINGS)).mode & 0o777
    @removed = Array.new(2) { step(**source, package_ensure: 'absent') }
  end

  it 'names the parameters to set, because git has no jar' do
    expect(@no_jar).to have_attributes(status: 1, output: /has no files.docker-digest.jar.*package_source/)
  end

  it 'neither fails nor installs under noop' do
    expect(@noop).to have_attributes(status: 0, paths: [], service: nil, web: '1')
  end

  it 'installs nothing that has another checksum' do
    expect(@tampered).to have_attributes(paths: [], package: nil, service: nil, web: '1')
    expect(@tampered.run.logged('err', 'docker-digest.deb')).to include('did not match desired checksum')
  end

  it 'installs the package, starts the service and updates the container in one run, without Java' do
    expect(@first).to have_attributes(status: 2, package: "#{Installing::VERSION}-1", service: be, web: '2')
    expect(java?).to be(false)
  end

  it 'changes nothing in the next run' do
    expect(@second).to have_attributes(status: 0, service: @first.service)
  end

  it 'fails only the download if the source is unreachable and was never downloaded' do
    expect(@outage.run.resources(:failed)).to eq(['File[/var/cache/docker-digest.deb]'])
    expect([image('app'), 'Service[docker-digest]'].map { |name| @outage.run.outcome(name) }).to all(eq(:unchanged))
  end

  it 'runs the service after a reboot, which updates the container from within its sandbox' do
    expect(@deployers).to eq(%w[puppet resident])
  end

  it 'upgrades the package, and keeps the state' do
    expect(@upgrade).to have_attributes(status: 2, package: "#{Installing::VERSION}-2", service: be, web: '3')
    expect(@upgrade.run.restarts).to eq(['docker-digest'])
    expect(@deployers_after_upgrade).to eq(@deployers)
  end

  it 'reloads for a new setting, and restarts for a new address' do
    expect(@secret).to have_attributes(status: 2, service: @upgrade.service)
    expect(@listen).to have_attributes(status: 2, service: be)
    expect(@listen.service).not_to eq(@secret.service)
  end

  it 'keeps a secret from other users and from the log, also when it is removed' do
    expect([@secret_files, @secret_files_later]).to eq([['/etc/docker-digest/puppet-secrets.yaml'], []])
    expect(@readable).to have_attributes(stdout: '', stderr: /puppet-secrets.yaml: Permission denied/)
    expect(@secret.run.output + @listen.run.output).not_to include('hunter2')
  end

  it 'leaves the command working for other users while there is a secret' do
    expect(@other_user).to have_attributes(status: 0)
  end

  it 'keeps the settings and the service if the new settings are wrong' do
    expect(@mistyped).to have_attributes(status: 4, service: @listen.service, settings: @listen.settings)
    expect(@mistyped.run.logged('err', 'config.yaml')).to include('timeuot', 'did you mean')
    expect(@mistyped_mode).to eq(0o600)
  end

  it 'removes the agent, keeps the container and the state, and then changes nothing' do
    expect(@removed).to all(have_attributes(paths: [], package: nil, service: nil, settings: nil, web: '3'))
    expect(@removed.map(&:status)).to eq([2, 0])
    expect(Dir.children(on_disk('/var/lib/docker-digest'))).to include(/history/)
  end
end
