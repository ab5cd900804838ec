# frozen_string_literal: true

require_relative '../support/puppet_run'

# What the class does to a host is in spec/acceptance. These cover the systems and the mistakes that the lab lacks.
RSpec.describe 'installing the agent' do
  include_context 'with Puppet'

  let(:system) { %w[Debian 12] }
  let(:settings_file) { 'File[/etc/docker-digest/config.yaml]' }
  let(:facts) do
    name, release = system
    family = { 'Ubuntu' => 'Debian', 'Amazon' => 'RedHat', 'Rocky' => 'RedHat' }.fetch(name, name)
    PuppetRun::FACTS.merge('os' => { 'name' => name, 'family' => family, 'release' => { 'major' => release } })
  end

  def declare(parameters = '')
    compile("class { 'docker_image_digest': #{parameters} }")
  end

  def titles(catalog, type)
    catalog.resources.select { |resource| resource.type == type }.map(&:title)
  end

  # The module as it is in the tarball.
  def add_jar
    root = "#{directory}/modules/docker_image_digest"
    FileUtils.mkdir_p("#{root}/files")
    FileUtils.touch("#{root}/files/docker-digest.jar")
    FileUtils.ln_s(%w[data functions hiera.yaml lib manifests types].map { |name| "#{PuppetRun::ROOT}/#{name}" }, root)
  end

  java = { '12' => 'default-jre-headless', '13' => 'default-jre-headless', '24.04' => 'default-jre-headless',
           '22.04' => 'openjdk-17-jre-headless', '8' => 'java-17-openjdk-headless', '9' => 'java-17-openjdk-headless',
           '10' => 'java-21-openjdk-headless', '2023' => 'java-17-amazon-corretto-headless' }
  supported = JSON.parse(File.read("#{PuppetRun::ROOT}/metadata.json"))['operatingsystem_support']
  systems = supported.flat_map { |entry| [entry['operatingsystem']].product(entry['operatingsystemrelease']) }
  # The rebuilds of Red Hat have its facts and its packages.
  systems.uniq(&:last).each do |pair|
    context "on #{pair.join(' ')}" do
      let(:system) { pair }

      it 'installs Java 17 or later for the jar' do
        add_jar

        expect(titles(declare, 'Package')).to contain_exactly(java.fetch(pair.last), 'docker-digest')
      end
    end
  end

  context 'from the jar' do
    it 'names the parameters to set if the module has no jar' do
      expect { declare }.to raise_error(/has no files.docker-digest.jar.*package_source.*manage_agent to false/)
    end

    it 'leaves out Java and the service if they are not to be managed' do
      add_jar
      catalog = declare('manage_java => false, manage_service => false')

      expect([titles(catalog, 'Package'), titles(catalog, 'Service')]).to eq([['docker-digest'], []])
    end

    it 'keeps the installed jar with `present`' do
      add_jar

      expect(declare('package_ensure => present').resource('File[/usr/lib/docker-digest/docker-digest.jar]')[:replace])
        .to be(false)
    end
  end

  context 'on a system that the module has no data for' do
    let(:system) { %w[Archlinux 6] }

    it 'asks for the name of Java, and then installs the jar' do
      add_jar

      expect { declare }.to raise_error(/java_package to the package with Java 17 or later on Archlinux/)
      expect(titles(declare("java_package => 'jre-openjdk-headless'"), 'Package')).to eq(['jre-openjdk-headless'])
    end

    it 'refuses a package' do
      expect { declare("package_source => '/srv/a.deb'") }.to raise_error(/Archlinux cannot install.*module's jar/)
    end
  end

  context 'from an rpm' do
    let(:system) { %w[Rocky 9] }

    it 'needs no Java, and leaves an installed version alone with `present`' do
      catalog = declare("package_source => 'puppet:///modules/profile/a.rpm', package_ensure => present")

      expect(titles(catalog, 'Package')).to eq(['docker-digest'])
      expect(catalog.resource('Package[docker-digest]').to_hash)
        .to include(ensure: 'present', provider: 'rpm', source: '/./var/cache/docker-digest.rpm')
    end
  end

  {
    '/srv/a.rpm' => %r{Debian cannot install /srv/a.rpm; name the .deb},
    'http://example.com/a.deb' => %r{use https://, or set package_checksum},
    'a.deb' => /'package_source' expects/,
    'https://user:password@example.com/a.deb' => /'package_source' expects/
  }.each do |source, message|
    it "refuses the source #{source}" do
      expect { declare("package_source => '#{source}'") }.to raise_error(message)
    end
  end

  it 'follows no images, and needs no jar, to remove the agent' do
    expect(images_in(declare("package_ensure => absent, images => { 'nginx' => {} }"))).to be_empty
  end

  it "restarts the service for a package of the user's own" do
    catalog = compile(<<~PUPPET)
      package { 'docker-digest': }
      class { 'docker_image_digest': manage_agent => false, manage_service => true }
    PUPPET

    expect(catalog.resource('Package[docker-digest]')[:notify]).to eq(['Service[docker-digest]'])
  end

  it 'writes secrets to a file that only root can read, and shows no diff', :compiler do
    catalog = declare(<<~PUPPET)
      manage_agent => false,
      settings     => { timeout => '5s', notify_url => 'https://example.com/hook', listen => Sensitive(':9464'),
                        notify_command => ['send', 'token'], notify_events => ['available'] },
    PUPPET
    secrets = '/etc/docker-digest/puppet-secrets.yaml'
    files = [settings_file, "File[#{secrets}]"].map { |name| catalog.resource(name) }

    expect(files.map { |file| [file[:mode], file.sensitive_parameters, file[:show_diff]] })
      .to eq([[nil, [], false], ['0600', [:content], false]])
    expect(files.map { |file| YAML.safe_load(file[:content]) }).to eq(
      [{ 'timeout' => '5s', 'notify-events' => ['available'], 'secrets-file' => [secrets] },
       { 'listen' => ':9464', 'notify-url' => 'https://example.com/hook', 'notify-command' => %w[send token] }]
    )
  end

  ["'/etc/own.yaml'", "['/etc/own.yaml']", "Sensitive('/etc/own.yaml')"].each do |own|
    it "keeps secrets_file => #{own} beside the class's own" do
      catalog = declare("manage_agent => false, settings => { secrets_file => #{own}, notify_url => 'https://a.test' }")

      expect(YAML.safe_load(catalog.resource(settings_file)[:content]))
        .to eq('secrets-file' => %w[/etc/docker-digest/puppet-secrets.yaml /etc/own.yaml])
    end
  end
end
