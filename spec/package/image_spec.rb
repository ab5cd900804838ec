# frozen_string_literal: true

require_relative 'support/dist'

Acceptance.describe 'The container image', pairs: Acceptance.by_default(Acceptance::NEWEST) do
  before(:context) do
    engine.docker('load', '--input', Dist[:image])
    Dist.run('crane', 'push', Dist[:image], registry['agent:built'])
    %w[agent:plain agent:composed].each { |name| release_agent(name, 'version' => '1') }
    release('app', '1')
    engine.docker('run', '--detach', '--network=none', '--name=web', registry['app'])
    # As the units of puppetlabs-docker do.
    engine.docker('create', '--network=none', '--name=unit', registry['app'])
    engine.docker('start', 'unit')
    app = { image: registry['app'], network_mode: 'none' }
    compose('shop', services: { api: app, keyed: app.merge(configs: ['key']) }, configs: { key: { content: 'x' } })
  end

  def release_agent(name, files)
    host.write('layer.tar.gz', Lab::Layer.new(files, 1).blob.bytes, mode: 'wb')
    Dist.run('crane', 'append', '--base', registry['agent:built'], '--new_layer', host.path('layer.tar.gz'),
             '--new_tag', registry[name])
  end

  def compose(project, definition)
    host.write("#{project}/compose.yaml", JSON.generate(definition))
    engine.docker('compose', '--project-directory', host.path(project), 'up', '--detach')
  end

  def jar
    'usr/lib/docker-digest/docker-digest.jar'
  end

  def socket
    "#{engine.url.delete_prefix('unix://')}:/var/run/docker.sock"
  end

  def show(container, field)
    engine.docker('inspect', '--format', "{{#{field}}}", container)
  rescue Lab::Error
    nil
  end

  def updater_of(container)
    "#{container}.docker-digest-updater-000000000000"
  end

  def logs(container)
    Lab::Command.run({ 'DOCKER_HOST' => engine.url }, 'docker', 'logs', container).output
  end

  def kill(container)
    Process.kill('KILL', Integer(show(container, '.State.Pid')).nonzero?)
  end

  # What the history says about the agent's own container; nothing while that is being replaced.
  def history(container)
    events = JSON.parse(engine.docker('exec', container, 'docker-digest', 'history', '--json')).fetch('events')
    events.select { |event| event['image'].include?('/agent:') }
  rescue Lab::Error
    []
  end

  def await_agent(container, version:, history:)
    Lab.await("the history #{history}") { history(container).map { |event| event['action'] } == history }
    Lab.await('a healthy agent', seconds: 30) { show(container, '.State.Health.Status') == 'healthy' }
    expect(engine.docker('exec', container, 'cat', '/version')).to eq(version)
  end

  def await_end_of_updater(container)
    Lab.await('the updater ends') { !show(updater_of(container), '.Id') }
  end

  it 'updates containers, a Compose service and then itself, and goes back from versions that fail early or late' do
    engine.docker('pull', registry['agent:plain'])
    release('app', '2')
    release_agent('agent:plain', 'version' => '2')
    # The lab's registry is on the loopback address.
    engine.docker('run', '--detach', '--name=agent', '--restart=unless-stopped', '--network=host',
                  "--volume=#{socket}", '--volume=state:/var/lib/docker-digest',
                  '--env=DOCKER_DIGEST_SETTLE=0s', '--env=DOCKER_DIGEST_TAG_RESOLUTION_INTERVAL=2s',
                  registry['agent:plain'])
    Lab.await('the updater starts') { show(updater_of('agent'), '.Id') }
    await_agent('agent', version: '2', history: %w[updated])
    expect(versions_running_in('web', 'shop-api-1', 'shop-keyed-1', 'unit')).to eq(%w[2 2 1 1])
    expect(show('agent', '.Created')).to be > show('web', '.State.StartedAt')
    Lab.await("the new agent's refusals", seconds: 30) { logs('agent').include?('a systemd unit') }
    expect(logs('agent')).to include("--volume #{host.path('shop')}:#{host.path('shop')}:ro")
    expect(logs('agent')).not_to include('is left from an earlier update')

    good = engine.id_of('agent')
    release_agent('agent:plain', jar => 'broken')
    engine.docker('wait', good)
    kill(updater_of('agent'))
    await_agent('agent', version: '2', history: %w[updated rolled_back])
    expect(engine.id_of('agent')).to eq(good)
    expect(show('agent', '.HostConfig.RestartPolicy.Name')).to eq('unless-stopped')
    Lab.await('the quarantine') { engine.docker('exec', 'agent', 'docker-digest', 'status').match?(/quarantined/) }

    # Version 2 is still on probation, and from now on exits at each start.
    engine.docker('exec', 'agent', 'rm', "/#{jar}")
    kill('agent')
    await_agent('agent', version: '1', history: %w[updated rolled_back rolled_back])
    await_end_of_updater('agent')
  ensure
    engine.docker('rm', '--force', 'agent')
  end

  it 'updates its own Compose service for a sync in docker exec, with a key that only its container has' do
    files = host.path('own')
    key = Lab::Cosign.new(host.path('cosign'))
    agent = { image: registry['agent:composed'], network_mode: 'host', restart: 'always',
              command: %w[serve --action report], volumes: [socket, "#{files}:#{files}:ro"], configs: ['key'],
              environment: { DOCKER_DIGEST_VERIFY: JSON.generate(registry['agent'] => { keys: ['/key'] }) } }
    compose('own', services: { agent: agent }, configs: { key: { content: key.public_key } })
    release_agent('agent:composed', 'version' => '2')
    key.sign(registry['agent'], Dist.run('crane', 'digest', registry['agent:composed']).strip)
    result = Dist.run('docker', 'exec', 'own-agent-1', 'docker-digest', 'sync', '--container=own-agent-1',
                      '--probation=2s', env: { 'DOCKER_HOST' => engine.url })
    expect(result).to include("started container #{updater_of('own-agent-1')}")
    expect(result).not_to include('cannot be read', 'next step')

    await_end_of_updater('own-agent-1')
    await_agent('own-agent-1', version: '2', history: %w[updated])
    expect(history('own-agent-1')).to contain_exactly(include('by' => 'command', 'why' => /signed by key/))
  end
end
