# frozen_string_literal: true

require_relative '../support/puppet_run'

RSpec.describe 'docker_image_digest beside puppetlabs-docker' do
  include_context 'with Puppet'

  describe 'automatic order' do
    let(:others) do
      <<~PUPPET
        #{PuppetRun::DOCKER}
        package { 'docker-digest': }
        file { '#{directory}/config.yaml': }
        docker::registry { 'example.com': }
        docker::run { 'web': image => 'docker.io/nginx'; 'tagged': image => 'web:current'; 'db': image => 'redis' }
        docker_compose { 'shop': }
      PUPPET
    end

    it 'comes after the agent, the engine and logins, and before the resources that use the image' do
      manifest = "#{others} docker_image_digest { 'nginx': local_tags => 'web:current' }"
      earlier, later = order_of(graph(manifest), 'nginx')

      expect(earlier).to include('Package[docker-digest]', "File[#{directory}/config.yaml]", 'Service[docker]',
                                 /example.com auth/)
      expect(later).to include('Service[docker-web]', 'Service[docker-tagged]', 'Docker_compose[shop]')
      expect(later).not_to include('Service[docker-db]')
    end

    it 'does not come before other resources with its own noop, so its failure skips none' do
      _, later = order_of(graph("#{others} docker_image_digest { 'nginx': noop => true }"), 'nginx')

      expect(later).not_to include('Service[docker-web]', 'Docker_compose[shop]')
    end

    it 'removes an image after the resources that used it' do
      earlier, = order_of(graph("#{others} docker_image_digest { 'nginx': ensure => absent }"), 'nginx')

      expect(earlier).to include('Service[docker-web]', 'Docker_compose[shop]')
    end

    ['->', '<-'].each do |arrow|
      it "creates no cycle if classes are ordered with #{arrow}" do
        relationships = graph(<<~PUPPET)
          class others { #{others.sub(PuppetRun::DOCKER, '')} }
          class images { docker_image_digest { 'nginx': } }
          #{PuppetRun::DOCKER}
          include others, images
          Class['others'] #{arrow} Class['images']
        PUPPET

        expect(relationships.find_cycles_in_graph).to be_empty
      end
    end
  end

  it 'purges no tag that another resource would create again' do
    tags = %w[nginx:latest web:current redis:latest old:1].map { |tag| { image: "docker.io/library/#{tag}" } }
    agent.on('instances', reply: { instances: tags })
    apply(<<~PUPPET)
      resources { 'docker_image_digest': purge => true }
      docker_image_digest { 'nginx': local_tags => 'web:current' }
      docker::image { 'redis': noop => true }
    PUPPET

    expect(agent.planned.select { |resource| resource['ensure'] == 'absent' })
      .to match([include('image' => 'docker.io/library/old:1')])
  end

  describe 'warnings' do
    def warnings(manifest, attributes = '')
      graph("#{PuppetRun::DOCKER} #{manifest} docker_image_digest { 'nginx': #{attributes} }")
      logs(:warning).grep(/\A(Docker::|Service\[)/)
    end

    {
      "docker::image { 'nginx': image_tag => 'latest' }" => /Image\[nginx\] .*no longer pulls; remove it/,
      "docker::image { 'a': image => 'library/nginx', ensure => latest }" => /Image\[a\] .*no longer pulls/,
      "docker::image { 'nginx': ensure => absent }" => /removes the image/,
      "docker::image { 'nginx': docker_dir => '/src' }" => /builds or loads/,
      "docker::run { 'web': image => 'nginx', pull_on_start => true }" => /Run\[web\].*pull_on_start => false/,
      "docker::run { 'web': image => 'nginx', verify_digest => 'sha256:a' }" => /drop verify_digest/,
      "docker::run { 'w': image => 'nginx', remove_container_on_start => false, remove_container_on_stop => false }" =>
        /restarts its old container/
    }.each do |manifest, warning|
      it "names #{manifest}" do
        expect(warnings(manifest)).to match([warning])
      end
    end

    {
      "containers => 'my-web', notify => Docker::Run['my web']" => [/restarts twice/],
      "containers => '*', notify => Service['docker-my-web']" => [/restarts twice/],
      "containers => 'my-web', unit_prefix => 'app-'" => [/set unit_prefix => 'docker-'/],
      "containers => 'my-web', before => Docker::Run['my web']" => [],
      "containers => 'other', notify => Docker::Run['my web']" => []
    }.each do |attributes, expected|
      it "#{expected.empty? ? 'accepts' : 'warns about'} #{attributes}" do
        expect(warnings("docker::run { 'my web': image => 'nginx' }", attributes)).to match(expected)
      end
    end

    {
      'the settings' => ["unit-prefix: app-\n", ''],
      "the image's entry in the settings" => ["images: {nginx: {unit-prefix: app-}}\n", ''],
      'a label' => ['', "labels => ['docker-digest.unit-prefix=app-']"]
    }.each do |source, (settings, parameters)|
      it "uses the unit-prefix from #{source}" do
        File.write("#{directory}/config.yaml", settings)
        run = "docker::run { 'web': image => 'nginx', service_prefix => 'app-', #{parameters} }"

        expect(warnings(run, "containers => 'web'")).to be_empty
      end
    end

    it 'names a container that subscribes by itself' do
      run = "docker::run { 'web': image => 'nginx', subscribe => Docker_image_digest['nginx'] }"

      expect(warnings(run, "containers => ['web']")).to match([/restarts twice/])
    end

    it 'does not warn about harmless resources' do
      expect(warnings(<<~PUPPET)).to be_empty
        docker::image { 'nginx': ; 'other': image => 'nginx', image_tag => '1', ensure => latest }
        docker::run { 'web': image => 'nginx'; 'db': image => 'redis', pull_on_start => true;
                      'old': image => 'nginx', pull_on_start => true, ensure => absent }
      PUPPET
    end

    it 'names only the pulls that it removes with `ensure => present`' do
      images = "docker::image { 'nginx': ensure => latest; 'built': image => 'nginx', docker_dir => '/src' }"

      expect(warnings(images, 'ensure => present')).to match([/Image\[nginx\] .*no longer pulls/])
    end
  end
end
