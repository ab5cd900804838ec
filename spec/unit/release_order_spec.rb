# frozen_string_literal: true

require_relative '../support/puppet_run'

RSpec.describe 'the order of an image and its configuration' do
  include_context 'with Puppet'

  web = "docker::run { 'web': image => 'nginx' }"
  nginx = "docker_image_digest { 'nginx': containers => 'web' }"
  project = "docker_compose { 'shop': compose_files => ['/srv/shop/compose.yaml'] }"

  def order(manifest, title = 'nginx')
    relationships = graph("#{PuppetRun::DOCKER} #{manifest}")
    expect(relationships.find_cycles_in_graph).to be_empty
    order_of(relationships, title)
  end

  def script(container)
    "File[/usr/local/bin/docker-run-#{container}-start.sh]"
  end

  it "is after a selected run's files and prerequisites, and before its service" do
    earlier, later = order(<<~PUPPET)
      #{nginx} #{web}
      docker::run { 'other': image => 'nginx' }
      file { '/etc/web.env': notify => Docker::Run['web']; '/etc/web.conf': before => Service['docker-web'] }
    PUPPET

    expect(earlier).to include(script('web'), 'Exec[docker-web-systemd-reload]', 'File[/etc/web.env]',
                               'File[/etc/web.conf]')
    expect(later).to include('Service[docker-web]', script('other'))
  end

  it 'is after the prerequisites of a run with `restart`' do
    earlier, later = order(<<~PUPPET)
      #{nginx} file { '/etc/web.env': }
      docker::run { 'web': image => 'nginx', restart => 'always', require => File['/etc/web.env'] }
    PUPPET

    expect([earlier, later]).to match([include('File[/etc/web.env]'), include('Notify[web_docker_params_changed]')])
  end

  it "is after a project's files, and the prerequisites of the project and of its class" do
    earlier, later = order(<<~PUPPET)
      #{nginx}
      class shop { #{project} }
      include shop
      file { '/srv/shop/compose.yaml': ; '/srv/a': notify => Docker_compose['shop']; '/srv/b': before => Class['shop'] }
    PUPPET

    expect(earlier).to include('File[/srv/shop/compose.yaml]', 'File[/srv/a]', 'File[/srv/b]')
    expect(later).to include('Docker_compose[shop]')
  end

  {
    'an arrow to the run' => "#{nginx} -> #{web}",
    'an arrow between classes' => "class a { #{nginx} } class b { #{web} } include a, b Class['a'] -> Class['b']",
    "a file's parent directory" => "#{nginx} -> file { '/usr/local/bin': } #{web}",
    'a docker::image that pulls' => "#{nginx} #{web} docker::image { 'nginx': ensure => latest }",
    'another run of the image' => "#{nginx.sub("'web'", "'*'")} docker::run { 'first': image => 'nginx' } -> #{web}"
  }.each do |cause, manifest|
    it "stays before the run's files because of #{cause}" do
      expect(order(manifest).last).to include(script('web'), 'Service[docker-web]')
    end
  end

  it "stays before a project's file whose directory comes after the image" do
    _, later = order("#{nginx} -> file { '/srv/shop': } file { '/srv/shop/compose.yaml': } ~> #{project}")

    expect(later).to include('File[/srv/shop/compose.yaml]', 'Docker_compose[shop]')
  end

  it 'stays after a run that the user has put first' do
    expect(order("#{web} -> #{nginx}").first).to include('Service[docker-web]')
  end

  describe 'with two images' do
    let(:both) { "#{nginx} docker_image_digest { 'redis': containers => 'db' } docker::run { 'db': image => 'redis' }" }
    let(:groups) { 'groups: {shop: {images: [redis, docker.io/nginx]}}' }

    it "is after neither the other's files nor any container, though those precede a project" do
      earlier, = order("#{both} #{web} #{project} docker::run { 'unmanaged': image => 'other' }")

      expect(earlier).not_to include(script('db'), 'Docker_image_digest[redis]', 'Service[docker-unmanaged]')
    end

    it "writes a dependant's files after the image that it depends on" do
      _, later = order("#{both} docker::run { 'web': image => 'nginx', depends => ['db'] }", 'redis')

      expect(later).to include(script('web'))
    end

    it 'is after the files of all members of a group that this run writes to the settings' do
      manifest = "#{both} #{web} file { '#{directory}/config.yaml': content => '#{groups}' }"

      expect(%w[nginx redis].map { |title| order(manifest, title).first }).to all(include(script('web'), script('db')))
    end

    it 'creates no cycle in a group whose runs are ordered' do
      File.write("#{directory}/config.yaml", groups)
      earlier, = order("#{both} #{web} Docker::Run['db'] -> Docker::Run['web']")

      expect(earlier).to include(script('web'), 'Service[docker-db]')
    end
  end

  # The provider of docker_compose runs a command, which needs a fork.
  it 'sends the files of each project that Puppet may change', if: Process.respond_to?(:fork) do
    apply(<<~PUPPET)
      docker_image_digest { 'nginx': strategy => 'start-first' }
      docker_compose { 'shop': compose_files => ['/srv/a.yaml', 'b.yaml']; 'frozen': compose_files => ['/c'], noop => true }
    PUPPET

    expect(agent.planned).to match([include('strategy' => 'start-first',
                                            'compose_files' => { 'shop' => ['/srv/a.yaml', "#{Dir.pwd}/b.yaml"] })])
  end
end
