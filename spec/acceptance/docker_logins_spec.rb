# frozen_string_literal: true

require_relative 'support/acceptance'

# The lab has a /root of its own.
# By default, credentials_spec.rb and the agent's RealLoginIT cover this.
Acceptance.describe_with_all "Docker's logins, in a run with no HOME" do
  accepted = %w[login helper variable podman]
  refused = %w[expired failing]
  password = ->(source) { "planted-in-#{source}" }
  auth = ->(source) { ["ci:#{password[source]}"].pack('m0') }

  before(:context) do
    @registries = (accepted + refused).to_h do |source|
      wanted = refused.include?(source) ? 'another' : password[source]
      [source, Lab::Registry.new(host.path("../#{source}"), login: ['ci', wanted])]
    end
    @registries.each_value { |each| each.push('app', '1') }
    address = @registries.transform_values(&:address)
    auths = ->(source) { { auths: { address[source] => { auth: auth[source] } } } }

    helpers = { address['helper'] => 'helper', address['failing'] => 'failing' }
    File.write('/root/.docker/config.json', auths['expired'].merge(credHelpers: helpers).to_json)
    host.write('run/containers/auth.json', auths['podman'].to_json)
    host.write('password', password['login'])
    answer = { Username: 'ci', Secret: password['helper'] }.to_json
    host.write('bin/docker-credential-helper', "#!/bin/sh\necho '#{answer}'", perm: 0o755)
    host.write('bin/docker-credential-failing', "#!/bin/sh\necho #{password['failing']}; exit 1", perm: 0o755)
    host.install_agent(<<~SHELL)
      unset HOME DOCKER_CONFIG
      export DOCKER_AUTH_CONFIG='#{auths['variable'].to_json}' XDG_RUNTIME_DIR=#{host.path('run')} DOCKER_DIGEST_DEBUG=true
      exec #{Lab::Host::AGENT} "$@"
    SHELL

    # The exec logs in as docker::registry does.
    @run = host.apply(<<~PUPPET, '--debug')
      exec { 'docker --config /root/.docker login -u ci --password-stdin #{address['login']} <#{host.path('password')}':
        provider => shell,
      }
      -> docker_image_digest { #{@registries.values.map { |each| each['app'] }}: }
    PUPPET
    FileUtils.rm_f(host.path('state/fact.json'))
    @fact = show_facts('docker_image_digests')
  end

  after(:context) do
    @registries.each_value(&:stop)
    FileUtils.rm_f('/root/.docker/config.json')
  end

  it 'pulls with each kind of login, including a login from earlier in the run' do
    expect(accepted.map { |source| engine.version_of(@registries[source]['app']) }).to all(eq('1')), @run.inspect
  end

  it 'reports the logins that fail, and names the helper' do
    images = JSON.parse(@fact.stdout).dig('docker_image_digests', 'images')

    expect(refused.map { |source| images[@registries[source]['app:latest']] })
      .to all(include('error_kind' => 'unauthorized'))
    expect(@run.logged('err', @registries['failing']['app'])).to include('docker-credential-failing')
  end

  it 'keeps every secret out of the debug log, the report, the fact and stored state' do
    files = Dir.glob(host.path('{starts,report.yaml,state/**/*,puppet/**/*}')).select { |file| File.file?(file) }
    written = [@run.output, @fact.output, *files.map { |file| File.binread(file) }].map(&:b).join

    expect(files).to include(host.path('report.yaml'), host.path('state/fact.json'))
    expect(written.scan(Regexp.union('planted-in-', *(accepted + refused).map(&auth)))).to be_empty
  end
end
