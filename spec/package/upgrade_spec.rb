# frozen_string_literal: true

require_relative '../acceptance/support/installing'
require_relative 'support/dist'

Acceptance.describe_with_all 'An upgrade from the previous deb, while its service runs' do
  include Installing

  def previous_deb
    Dir["#{Dist::DIR}/previous/*.deb"].first or raise 'dist/previous has no deb. Run scripts/lab/previous-package.'
  end

  def succeed(*command)
    result = host.run(*command)
    result.status.zero? ? result.stdout : raise("#{command.join(' ')} failed: #{result.output}")
  end

  def install(package)
    FileUtils.cp(package, on_disk('/srv/agent.deb'))
    succeed('apt-get', 'install', '--yes', '/srv/agent.deb')
  end

  def json(command)
    JSON.parse(host.run('docker-digest', command, '--json').stdout)
  end

  def await_history(count)
    Lab.await("#{count} events in the history") { json('history')['events'].size == count }
  end

  # Until the service has resolved each tag again, after the call.
  def await_checks
    since = Time.now.utc.strftime('%FT%T~')
    Lab.await('the service to check each image') do
      json('status').fetch('images', []).count { |image| image['last_resolution_time'].to_s > since } == 2
    end
  end

  def observed
    { service: service, version: json('status')['version'], history: json('history')['events'],
      containers: engine.docker('inspect', '--format', '{{.Id}} {{.State.Running}} {{.State.StartedAt}}', 'web', 'api'),
      statuses: json('check')['images'].to_h { |image| [image['image'], image.values_at('status', 'reason')] } }
  end

  def start_previous_service
    install(previous_deb)
    FileUtils.mkdir_p(on_disk('/etc/docker-digest'))
    File.write(on_disk(Lab::Host::SETTINGS), "action: restart\nsettle: 1s\ntag-resolution-interval: 2s\n")
    host.systemctl('enable', '--now', Installing::UNIT)
  end

  before(:context) do
    %w[web api].each { |name| release(name, '1') && run_container(name, registry[name]) }
    release('api', '2')
    registry.push('web', '2', Cmd: %w[/busybox false])
    start_previous_service
    await_history(2)
    @before = observed
    install(Dist[:deb])
    await_checks
    @after = observed
  end

  it 'restarts the service on the new version, and no container' do
    expect([@before[:version], @after[:version]]).to eq(['0.1.0', Dist::VERSION])
    expect(@after[:service]).not_to eq(@before[:service])
    expect(host.systemctl('is-enabled', Installing::UNIT)).to eq('enabled')
    expect(@after[:containers]).to eq(@before[:containers])
  end

  it 'keeps the quarantine and the history' do
    expect([@before[:statuses], @after[:statuses]])
      .to all(eq(registry['web:latest'] => %w[held quarantined], registry['api:latest'] => %w[current same_digest]))
    expect(@after[:history]).to match(@before[:history].map { |event| include(event) })
  end

  it 'can roll back an update of the previous version' do
    expect { succeed('docker-digest', 'rollback', 'api') }
      .to change { engine.version_running_in('api') }.from('2').to('1')
  end
end
