# frozen_string_literal: true

require_relative 'support/docker_run'

# Puppet 7 calls a deferred function before the run, and Puppet 8 when it evaluates the resource.
Acceptance.describe 'Beside resources that pull by themselves', pairs: Acceptance.by_default(Acceptance::OLDEST) do
  include DockerRun

  # Services without replicas are enough: the digest in the spec decides what a swarm runs.
  def stack_file(name, **images)
    services = images.transform_values { |image| { image: image, deploy: { replicas: 0 } } }
    host.write(name, JSON.generate(version: '3.7', services: services))
    host.path(name)
  end

  def start_swarm
    engine.docker('swarm', 'init', '--advertise-addr=127.0.0.1')
    engine.docker('service', 'create', '--detach', '--replicas=0', '--name=api', registry['api'])
    file = stack_file('old.yaml', web: registry['api'], other: registry['unmanaged'])
    engine.docker('stack', 'deploy', '--compose-file', file, 'shop')
  end

  def swarm_resources
    images = { web: "${UNSET:-#{registry['api']}}", added: registry['young'], other: registry['unmanaged'] }
    once = stack_file('once.yaml', web: registry['pinned'])
    <<~PUPPET
      docker::services {
        'api': service_name => 'api', create => false, update => true, extra_params => ['--image #{registry['api']}'];
        'worker': service_name => 'worker', replicas => '0', image => '#{registry['api']}', command => '/busybox true';
      }
      docker_stack { 'shop': ensure => present, compose_files => ['#{stack_file('shop.yaml', **images)}'] }
      docker::stack { 'once': stack_name => 'once', compose_files => ['#{once}'] }
    PUPPET
  end

  def digests_of(*services)
    engine.docker('service', 'inspect', '--format={{.Spec.TaskTemplate.ContainerSpec.Image}}', *services)
          .scan(/sha256:\h+/)
  end

  before(:context) do
    @first = %w[young api pinned].to_h { |name| [name, release(name, '1').digest] }
    %w[young unmanaged image].each { |name| release(name, '1') && engine.docker('pull', registry[name]) }
    host.write('build/Dockerfile', "FROM #{registry['young']}\nUSER 0\n")
    engine.docker('build', '--tag', registry['built'], host.path('build'))
    run_container('young', registry['young'])
    start_swarm
    @second = %w[young unmanaged image built api pinned].to_h { |name| [name, release(name, '2').digest] }
    held = %w[young image].to_h { |name| [registry[name], { min_age: '1d' }] }
    held[registry['api']] = { min_age: '1d', services: %w[api shop_web] }
    held[registry['pinned']] = { ensure: @first['pinned'] }
    runs = { young: { restart: 'always', ports: ['8080:80'] }, built: { restart: 'always' }, pinned: { restart: 'no' } }
    hiera('docker::runs': instances(**runs), 'docker_image_digest::images': held)
    @starts = engine.starts_during { @run = host.apply(<<~PUPPET) }
      #{DockerRun::SITE}
      #{swarm_resources}
      docker::run { 'unmanaged': image => '#{registry['unmanaged']}', restart => 'always' }
      docker::image { '#{registry['image']}': ensure => latest }
    PUPPET
  end

  it 'lets a docker::run with `restart` recreate its container, but not on held content' do
    expect(@starts).to include('young'), @run.inspect
    expect([engine.version_running_in('young'), engine.version_of(registry['young'])]).to eq(%w[1 1])
  end

  it 'starts a docker::run with `restart` only on the pinned digest if the image is missing' do
    expect([@starts.count('pinned'), engine.version_running_in('pinned')]).to eq([1, '1'])
  end

  it 'keeps the digest of a service that docker::services updates, and gives it to a new service' do
    expect(@run.outcome('Exec[api docker service update]')).to eq(:changed)
    expect(digests_of('api', 'worker')).to eq([@first['api']] * 2)
    expect(@run.logged('warning', registry['api'])).to include('add worker to services')
  end

  it "deploys a stack with each service's own digest, or else the local image's or the pinned digest" do
    expect(digests_of('shop_web', 'shop_added', 'once_web')).to eq(@first.values_at('api', 'young', 'pinned'))
  end

  it 'keeps docker::image from pulling held content' do
    expect(@run.resources(:failed)).to be_empty
    expect(engine.version_of(registry['image'])).to eq('1')
  end

  it "never replaces an image that was built locally with a third party's, and warns" do
    expect(engine.version_running_in('built')).to eq('1')
    expect(@run.logged('warning', registry['built'])).to include('may have been built here')
  end

  it 'leaves the pulls of other images as they are' do
    expect(engine.version_running_in('unmanaged')).to eq('2')
    expect(digests_of('shop_other')).to eq([@second['unmanaged']])
  end
end
