# frozen_string_literal: true

require_relative '../support/puppet_run'

RSpec.describe 'follow_docker_run' do
  include_context 'with Puppet'

  def follow(yaml)
    hiera({ 'docker_image_digest::follow_docker_run' => true }.merge(YAML.safe_load(yaml)))
    derived_images
  end

  def derived_images
    images = images_in(compile(PuppetRun::WITHOUT_AGENT))
    @discovered = images.select { |_title, attributes| attributes.delete(:discovered) }.keys
    images
  end

  it 'is off by default' do
    hiera('docker::runs' => { 'web' => { 'image' => 'nginx' } })

    expect(images_in(compile(PuppetRun::WITHOUT_AGENT))).to be_empty
  end

  it 'gives the instances of one image one resource, across both keys and all spellings', :compiler do
    expect(follow(<<~YAML)).to eq('nginx' => { containers: %w[shop-web-1.a_b edge], unit_prefix: 'docker-' })
      docker::run_instance::instance:
        shop/web 1.a_b: { image: nginx }
      docker::runs:
        edge: { image: 'docker.io/library/nginx:latest' }
        old: { image: nginx, ensure: absent }
        gone: { image: redis, ensure: absent }
    YAML
  end

  it 'merges docker::runs deeply, as class docker does' do
    hiera({ 'docker_image_digest::follow_docker_run' => true, 'docker::runs' => { 'web' => { 'restart' => 'no' } } },
          { 'docker::runs' => { 'web' => { 'image' => 'nginx' } } })

    expect(derived_images).to eq('nginx' => { containers: ['web'] })
    expect(@discovered).to eq(['nginx'])
  end

  it 'takes the prefix from the units, and leaves out one with another prefix' do
    expect(follow(<<~YAML)).to eq('nginx' => { containers: %w[plain web], unit_prefix: '' })
      docker::runs:
        plain: { image: nginx, restart: always }
        web: { image: nginx, service_prefix: '' }
        edge: { image: nginx }
    YAML
    expect(logs(:warning)).to match([/Run\[edge\] is not restarted .* service_prefix '', like/])
  end

  it 'only pulls for an instance that asks not to be restarted' do
    expect(follow('docker::runs: { db: { image: redis, restart_service: false } }'))
      .to eq('redis' => { containers: [] })
  end

  it 'skips images that are built locally, verified by digest or on another engine' do
    expect(follow(<<~YAML).keys).to eq(['app:2'])
      docker::images:
        app: { image_tag: '1', docker_dir: /src }
        pulled: { image: app, image_tag: '2' }
      docker::images::images:
        loaded: { image: library/tool, docker_tar: /tool.tar }
      docker::runs:
        built: { image: 'app:1' }
        pulled: { image: 'app:2' }
        loaded: { image: tool }
        verified: { image: redis, verify_digest: 'sha256:a' }
        beside: { image: redis }
        remote: { image: nginx, socket_connect: 'unix:///other.sock' }
        incomplete: {}
    YAML
  end

  it 'lets `images` override each derived attribute' do
    expected = { 'nginx:latest' => { containers: ['web'], unit_prefix: 'docker-', min_age: '2h' } }

    expect(follow(<<~YAML)).to eq(expected)
      docker_image_digest::images:
        'nginx:latest': { containers: [web], min_age: 2h }
      docker::runs:
        web: { image: nginx }
        edge: { image: nginx }
    YAML
    expect(@discovered).to be_empty
  end

  context 'with puppetlabs-docker in the catalog' do
    let(:classes) { "#{PuppetRun::DOCKER} include docker::run_instance #{PuppetRun::WITHOUT_AGENT}" }

    before do
      follow(<<~YAML)
        docker::run_instance::instance:
          shop/web: { image: nginx, service_prefix: app- }
        docker::runs:
          edge: { image: 'nginx:latest', service_prefix: app- }
      YAML
    end

    it 'pulls before each instance starts, and notifies none' do
      relationships = graph(classes)
      image = relationships.vertices.find { |vertex| vertex.type == :docker_image_digest }
      to_runs = relationships.adjacent(image, direction: :out, type: :edges).select { |e| e.target.type == :service }

      expect(order_of(relationships, 'nginx').last).to include('Service[app-shop-web]', 'Service[app-edge]')
      expect(to_runs.map(&:callback)).to eq([nil, nil])
      expect(logs(:warning).grep(/\ADocker::/)).to be_empty
    end

    it 'creates no cycle if class docker comes first' do
      expect(graph("#{classes} Class['docker'] -> Class['docker_image_digest']").find_cycles_in_graph).to be_empty
    end
  end
end
