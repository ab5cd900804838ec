# frozen_string_literal: true

require_relative 'support/docker_run'

Acceptance.describe 'Whole releases', pairs: Acceptance.by_default(Acceptance::NEWEST) do
  include DockerRun

  tagged = %w[unit plain tags-service-1]
  same = %w[same-unit same-plain tags-same-1]

  def serving(first)
    ['/busybox', 'sh', '-c', "#{first} || exit 3; #{Acceptance::SERVER.last}"]
  end

  def runs(tag, same_tag, env)
    instances(
      configured: { env: env }, dependant: { image: 'steady', depends: %w[configured] },
      front: { env: env }, back: { env: env },
      unit: { image: "unit:#{tag}", env: env }, plain: { image: "plain:#{tag}", env: env, restart: 'always' },
      'same-unit': { image: "same:#{same_tag}" }, 'same-plain': { image: "same:#{same_tag}", restart: 'always' },
      mistyped: { image: "steady:#{@mistyped ? 'lastest' : 'latest'}" }
    )
  end

  def project(name, **services)
    services = services.transform_values { |keys| keys.merge(image: registry[keys[:image]], network_mode: 'none') }
    file = host.path("#{name}.yaml")
    <<~PUPPET
      docker_image_digest { #{services.values.map { |keys| keys[:image] }.grep_v(/same|steady/)}: containers => '*' }
      file { '#{file}': content => '#{JSON.generate(services: services, volumes: { shared: {} })}' }
      docker_compose { '#{name}': ensure => present, compose_files => ['#{file}'] }
    PUPPET
  end

  # The resource of `agent` comes before that of the `server` that it needs.
  def deploy(tag, same_tag, env, **options)
    hiera('docker::runs': runs(tag, same_tag, env),
          'docker_image_digest::groups': { pair: { images: [registry['back'], registry['front']] } })
    shared = { volumes: ['shared:/shared'] }
    site = project('shop', web: { image: 'web:latest', environment: env }, cache: { image: 'steady:latest' },
                           agent: { image: 'agent:latest', depends_on: %w[server], **shared },
                           server: { image: 'server:latest', **shared }) +
           project('tags', service: { image: "service:#{tag}" }, same: { image: "same:#{same_tag}" })
    step(site: "#{site} File['#{host.path('shop.yaml')}'] ~> Docker_compose['shop']", **options)
  end

  before(:context) do
    host.run('mkdir', '--parents', '/usr/local/lib/docker')
    host.run('ln', '--symbolic', "#{Lab::CACHE}/plugins/usr/libexec/docker/cli-plugins", '/usr/local/lib/docker')
    %w[configured steady front back web agent server unit:1.0 plain:1.0 service:1.0].each { |name| release(name, '1') }
    registry.publish('same:1.1', release('same:1.0', '1').manifest)
    deploy('1.0', '1.0', [], awaiting: %w[configured dependant front back unit same-unit mistyped])

    %w[configured front back web unit:1.1 plain:1.1].each do |name|
      registry.push(name, '2', Cmd: serving('[ "$MODE" = new ]'))
    end
    release('service:1.1', '2')
    registry.push('server', '2', Cmd: serving('/busybox cp /version /shared/server'))
    registry.push('agent', '2', Cmd: serving('/busybox cmp /version /shared/server'))
    @plan = host.run('docker-digest', 'plan', '--restart', registry['configured']).output
    engine.docker('pull', registry['unit:1.1'])
    engine.docker('create', '--name=plain.docker-digest-definition-000000000000', registry['steady'])
    @good = deploy('1.1', '1.1', %w[MODE=new], awaiting: %w[dependant])
    @released = versions_running_in(*%w[configured shop-web-1 shop-agent-1 shop-server-1 front back], *tagged)

    release('back', '3')
    %w[front unit:1.2 plain:1.2 service:1.2].each { |name| registry.push(name, '3', Cmd: %w[/busybox false]) }
    @mistyped = true
    @bad = deploy('1.2', '1.1', %w[MODE=new])
    @script = File.read(host.machine.file('/usr/local/bin/docker-run-mistyped-start.sh'))
    @mistyped = false
    @later = Array.new(2) { deploy('1.2', '1.1', %w[MODE=new]) }
  end

  it 'deploys new settings with the image or the tag that needs them, and with what that depends on' do
    expect(@good.run).to have_attributes(status: 2)
    expect(@released).to all(eq('2'))
  end

  it 'restarts each workload once, and none for a new tag with the same content' do
    expect(@good.starts - %w[shop-cache-1])
      .to match_array(%w[configured dependant front back shop-web-1 shop-agent-1 shop-server-1] + tagged)
    expect(versions_running_in(*same)).to all(eq('1'))
  end

  it "leaves the project's other services to the refresh of docker_compose" do
    expect(@good.starts).to include('shop-cache-1')
  end

  it 'shows a unit that restarts with its dependency in the plan and the history' do
    expect([@plan, host.run('docker-digest', 'history', registry['configured']).stdout]).to all(include('dependant'))
  end

  it 'fails the run for a bad tag, and keeps the previous content serving' do
    expect(@bad.run.resources(:failed)).to include(*%w[unit plain service].map { |name| image("#{name}:1.2") })
    expect(versions_running_in(*tagged)).to all(eq('2'))
  end

  it 'takes a whole group back' do
    expect(@bad.run.resources(:failed)).to include(image('front'), image('back'))
    expect(@bad.starts.count('back')).to eq(2)
    expect(versions_running_in('front', 'back')).to all(eq('2'))
  end

  it 'puts back the start script of a mistyped tag' do
    expect(@bad.run.outcome(image('steady:lastest'))).to eq(:failed)
    expect(@script).to include('steady:latest')
    expect(@bad.starts).not_to include('mistyped')
  end

  it 'warns in later runs, and changes nothing' do
    expect(@later).to all(be_quiet)
    @later.product(%w[unit plain service]).each do |later, name|
      expect(later.run.logged('warning', registry["#{name}:1.2"])).to include('still run', "#{name}:1.1")
    end
  end

  it 'does not suggest that the bad tag runs' do
    fact = JSON.parse(show_facts('docker_image_digests').stdout).dig('docker_image_digests', 'images')
    images = %w[unit plain service].map { |name| registry["#{name}:1.2"] }

    expect(fact.values_at(*images)).to all(include('status' => 'held', 'running_tag' => '1.1'))
    expect(host.run('docker-digest', 'check', *images).stdout).to match(/(held.*1\.1\b.*){3}/m)
  end

  it 'leaves no container of its own' do
    expect(engine.docker('ps', '--all', '--format={{.Names}}')).not_to include('docker-digest')
  end
end
