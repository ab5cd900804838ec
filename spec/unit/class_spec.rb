# frozen_string_literal: true

require_relative '../support/puppet_run'

RSpec.describe 'the class docker_image_digest', :compiler do
  include_context 'with Puppet'

  let(:catalog) { compile(PuppetRun::WITHOUT_AGENT) }
  let(:images) { images_in(catalog) }

  it 'manages nothing without the agent and settings, so a hand-written settings file stays' do
    expect(catalog.resources.reject { |resource| resource[:ensure] == 'absent' }.map(&:type).uniq)
      .to contain_exactly('Stage', 'Class')
  end

  it 'merges images deeply across Hiera' do
    hiera({ 'docker_image_digest::images' => { 'nginx' => { 'on_error' => 'fail' }, 'redis:7' => nil } },
          { 'docker_image_digest::images' => { 'nginx' => { 'on_error' => 'warn', 'platform' => 'linux/arm64' } } })

    expect(images).to eq('nginx' => { on_error: 'fail', platform: 'linux/arm64' }, 'redis:7' => {})
  end

  context 'with several spellings of one reference' do
    before do
      hiera({ 'docker_image_digest::images' => { 'nginx:latest' => { 'ensure' => 'present', 'local_tags' => 'b' },
                                                 'web' => { 'image' => 'docker.io/nginx' } } },
            { 'docker_image_digest::images' => { 'nginx' => { 'ensure' => 'latest', 'local_tags' => ['a'] } } })
    end

    it 'declares one resource, in which the higher level wins and lists are joined' do
      expect(images).to eq('nginx' => { ensure: 'present', local_tags: %w[a b] })
    end

    it 'lets a relationship use any of them' do
      agent.changes
      report = apply(<<~PUPPET)
        #{PuppetRun::WITHOUT_AGENT}
        Docker_image_digest['nginx:latest'] ~> subscriber { 'a': }
        subscriber { 'b': subscribe => Docker_image_digest['web'] }
      PUPPET

      expect(report.metrics['resources']['restarted']).to eq(2)
    end
  end

  it 'writes the merged settings under their option names, with their types' do
    hiera({ 'docker_image_digest::settings' => { 'state_dir' => '/srv/a: #b', 'timeout' => '5s', 'splay' => nil } },
          { 'docker_image_digest::settings' => { 'state-dir' => '/srv', 'keep' => 2, 'no-rollback' => false,
                                                 'allow-insecure-registry' => ['no', '[::1]:5000'] } })

    expect(YAML.safe_load(catalog.resource('File[/etc/docker-digest/config.yaml]')[:content])).to eq(
      'state-dir' => '/srv/a: #b', 'timeout' => '5s', 'keep' => 2, 'no-rollback' => false,
      'allow-insecure-registry' => ['no', '[::1]:5000']
    )
  end

  it 'writes the merged groups into the settings' do
    hiera({ 'docker_image_digest::groups' => { 'shop' => { 'same-label' => 'revision' } } },
          { 'docker_image_digest::groups' => { 'shop' => { 'images' => %w[web api] } } })

    expect(YAML.safe_load(catalog.resource('File[/etc/docker-digest/config.yaml]')[:content]))
      .to eq('groups' => { 'shop' => { 'images' => %w[web api], 'same-label' => 'revision' } })
  end

  it 'writes `verify` into the settings, and lets a higher level replace a rule' do
    inline = "-----BEGIN PUBLIC KEY-----\nAA==\n-----END PUBLIC KEY-----\n"
    rules = { 'acme/*' => { 'keys' => ['/etc/new.pub', inline] } }
    general = { '*' => { 'identity' => 'ci@example\.com', 'issuer' => 'https://.*' }, 'nginx' => 'none' }
    hiera({ 'docker_image_digest::verify' => rules },
          { 'docker_image_digest::verify' => general.merge('acme/*' => { 'keys' => ['/etc/old.pub'] }) })

    expect(YAML.safe_load(catalog.resource('File[/etc/docker-digest/config.yaml]')[:content]))
      .to eq('verify' => general.merge(rules))
  end

  it 'writes a key file that Puppet manages before the settings that name it' do
    hiera('docker_image_digest::verify' => { '*' => { 'keys' => ['/etc/shop.pub'] }, 'nginx' => 'none' })
    site = "#{PuppetRun::WITHOUT_AGENT} file { 'key': path => '/etc/shop.pub' }"

    expect(Array(compile(site).resource('File[key]')[:before]).map(&:to_s))
      .to eq(['File[/etc/docker-digest/config.yaml]'])
  end

  it 'refuses a private key in `verify` without printing it' do
    hiera({ 'docker_image_digest::verify' => { '*' => { 'keys' => ["-----BEGIN PRIVATE KEY-----\ns3cret\n"] } } })

    expect { catalog }
      .to raise_error(/verify has a private key/) { |error| expect(error.message).not_to include('s3cret') }
  end

  it 'writes `parallel`, and `images` as a list or as a map' do
    [%w[nginx:1.27], { 'nginx:1.27' => { 'min-age' => '2h', 'rollback' => false }, 'redis:7' => nil }].each do |images|
      hiera('docker_image_digest::settings' => { 'parallel' => 4, 'images' => images })
      file = compile(PuppetRun::WITHOUT_AGENT).resource('File[/etc/docker-digest/config.yaml]')

      expect(YAML.safe_load(file[:content])).to eq('parallel' => 4, 'images' => images)
    end
  end

  it 'passes every policy key to the agent' do
    keys = { 'platform' => 'linux/arm64', 'min_age' => '2h', 'splay' => '1h', 'window' => 'Sun', 'keep' => 2,
             'health_timeout' => '90s', 'settle' => 30, 'rollback' => false, 'unit_prefix' => '', 'action' => 'pull',
             'probe' => { 'exec' => %w[test 1 = 1] }, 'probation' => '5m',
             'freeze' => %w[2026-11-27 2026-12-20..2027-01-05], 'approval' => 'manual',
             'hooks' => { 'before_stop' => [{ 'exec' => %w[save], 'in' => 'db', 'timeout' => '9s' }] } }
    hiera('docker_image_digest::images' => { 'nginx' => keys })
    apply(PuppetRun::WITHOUT_AGENT)

    expect(agent.planned).to match([include(keys.merge('settle' => '30s', 'keep' => '2'))])
  end

  it 'names a mistyped attribute' do
    hiera('docker_image_digest::images' => { 'nginx' => { 'platfrom' => 'linux/arm64' } })

    expect { catalog }.to raise_error(/no parameter named 'platfrom'/)
  end
end
