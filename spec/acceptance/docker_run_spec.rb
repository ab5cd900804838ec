# frozen_string_literal: true

require_relative 'support/docker_run'

Acceptance.describe 'follow_docker_run under systemd', pairs: [Acceptance::NEWEST] do
  include DockerRun

  moving = %w[by-hand custom edge plain shop-web]

  before(:context) do
    hiera(
      'docker::run_instance::instance': instances(
        'shop/web': { image: 'web', depends: %w[edge] }, retired: { ensure: 'absent' },
        custom: { service_prefix: 'app-' }, paused: { image: 'web', running: false }
      ),
      'docker::runs': instances(
        edge: { image: 'web:latest' }, plain: { image: 'custom', restart: 'always' }, 'by-hand': {}, attested: {}
      )
    )
    %w[web retired custom by-hand attested].each { |name| release(name, '1') }
    @deploy = step(awaiting: [*moving, 'attested'])
    @quiet_requests = registry.requests_during { @quiet = step }

    @web, = %w[web retired custom by-hand].map { |name| release(name, '2') }
    engine.docker('pull', registry['by-hand'])
    release('attested', '1', build: 2, foreign_version: '2')
    engine.docker('pull', registry['attested'])
    release('attested', '1', build: 3, foreign_version: '3')
    @push_requests = registry.requests_during { @push = step }
    @after = step
  end

  it 'deploys each instance once, and then changes nothing' do
    expect(@deploy.run).to have_attributes(status: 2)
    expect(@deploy.starts).to match_array([*moving, 'attested'])
    expect([@quiet, @after]).to all(be_quiet)
  end

  it 'sends one HEAD for each image, and none for the image of an absent instance' do
    expect(@quiet_requests.map { |request| [request.verb, request.repository] })
      .to match_array(['HEAD'].product(%w[web custom by-hand attested]))
  end

  it 'restarts each running instance once for a push or a pull by hand, and none if only metadata changed' do
    expect(@push.starts).to eq(moving), @push.inspect
    expect(versions_running_in(*moving)).to all(eq('2'))
    expect(@push.changes).to match_array(%w[web custom by-hand].map { |name| image(name) })
  end

  it 'restarts through the unit, whatever its prefix' do
    expect(@push.units).to eq(%w[app-custom docker-by-hand docker-edge docker-shop-web])
  end

  it 'recreates an instance with `restart`, which has no unit, and keeps its policy' do
    expect(engine.docker('inspect', '--format', '{{.HostConfig.RestartPolicy.Name}}', 'plain')).to eq('always')
  end

  it 'pulls a shared image once, and nothing that was pulled by hand' do
    layer = @web.native.layers.last.digest

    expect(@push_requests.count { |request| request.verb == 'GET' && request.target == layer }).to eq(1)
    expect(@push_requests.select { |request| request.repository == 'by-hand' }.map(&:verb)).to eq(%w[HEAD])
  end
end
