# frozen_string_literal: true

require_relative 'support/bare_host'

# For each format: the host's CA bundle, the package manager, and its options to install, reinstall and remove.
# The bare host has the libraries as files, and not as packages, so dependencies are not checked.
formats = {
  deb: ['etc/ssl/certs/ca-certificates.crt', %w[dpkg --log=/dev/null --force-depends], '-i', '-i', '--purge'],
  rpm: ['etc/pki/tls/certs/ca-bundle.crt', %w[rpm --nodeps], '--install', '--reinstall', '--erase']
}

RSpec.describe 'A package on a host with no Java' do
  attr_reader :engine, :registry, :host

  before(:context) do
    @dir = Dir.mktmpdir
    @engine = Lab::Engine.new('classic', "#{@dir}/engine")
    @registry = Lab::Registry.new("#{@dir}/registry")
    Dist.run('openssl', 'req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-384', '-nodes',
             '-subj', '/CN=registry.test', '-addext', 'subjectAltName=DNS:registry.test',
             '-keyout', "#{@dir}/key", '-out', "#{@dir}/certificate")
    tls = { 'REGISTRY_HTTP_TLS_CERTIFICATE' => "#{@dir}/certificate", 'REGISTRY_HTTP_TLS_KEY' => "#{@dir}/key" }
    # The same storage, behind TLS.
    @tls = Lab::Daemon.new('registry', "#{@dir}/registry", '5443', log: "#{@dir}/tls.log", env: tls) do
      !Dist.run('ss', '--no-header', '--listening', '--tcp', 'sport = 5443').empty?
    end
  end

  after(:context) { [engine, registry, @tls].compact.each(&:stop) }

  formats.each do |format, (bundle, manager, install, reinstall, remove)|
    context "as a #{format}", order: :defined do
      before(:context) { @host = BareHost.new(engine) }

      it 'installs, and neither enables nor starts the service' do
        expect(host.manage(*manager, install, Dist[format])).to eq(['daemon-reload'])
        expect(host.run('docker-digest', '--version').output).to eq("#{Dist::VERSION}\n")
        expect(host.run('which', 'java').status).to eq(1)
        expect(File).not_to exist(host.path('etc/docker-digest'))
      end

      it "does TLS with an elliptic curve, and trusts only the host's CA certificates" do
        digest = registry.push('secure', format.to_s).manifest.digest
        resolve = ['docker-digest', 'resolve', '--json', 'registry.test:5443/secure:latest']
        # Without an engine, no list of insecure registries covers loopback.
        resolve.unshift('env', 'DOCKER_HOST=unix:///absent')
        expect(host.run(*resolve)).to have_attributes(status: 1, stdout: /"kind" *: *"tls"/)

        host.write(bundle, File.read("#{@dir}/certificate"))
        expect(host.run(*resolve)).to have_attributes(status: 0, stdout: include(digest))
      end

      it 'updates a container, as `docker digest`' do
        image = registry[format]
        registry.push(format.to_s, '1')
        engine.docker('run', '--detach', '--network=none', '--stop-timeout=0', "--name=#{format}", image)
        registry.push(format.to_s, '2')
        host.write('etc/docker-digest/config.yaml', "settle: 100ms\nlisten: 127.0.0.1:9464\n")

        expect(host.run('docker', 'digest', 'sync', "--container=#{format}")).to have_attributes(status: 0)
        expect(engine.version_running_in(format.to_s)).to eq('2')
      end

      it 'serves its socket and HTTP, and handles signals' do
        agent = host.start('docker-digest', 'serve', until_logged: 'follows')
        expect(host.run('docker-digest', 'status')).to have_attributes(status: 0, stdout: include(registry[format]))
        expect(Net::HTTP.get(URI('http://127.0.0.1:9464/healthz'))).to start_with('ok')
        agent.stop
        expect(File.read(host.path('tmp/log'))).to include('finishing the updates in progress')
      end

      it 'starts from the class-data archive that its installation created' do
        host.run('env', '_JAVA_OPTIONS=-Xlog:class+load:file=/tmp/classes', 'docker-digest', '--version')
        expect(File.read(host.path('tmp/classes'))).to include('dockerdigest.cli.Main source: shared objects file')
      end

      it 'restarts the service, if it is running, when the package is replaced' do
        calls = host.manage(*manager, reinstall, Dist[format])
        expect(calls.grep_v(/daemon-reload|is-active/)).to eq(['try-restart docker-digest.service'])
      end

      it 'stops the service when it is removed, and leaves only the settings and the state' do
        calls = host.manage(*manager, remove, 'docker-digest')
        expect(calls.first).to match(/\A(stop|disable --now) docker-digest.service\z/)
        expect(calls.drop(1)).to all(eq('daemon-reload'))
        left = Dir.glob('{etc,usr,var/cache,var/lib}/**/*docker-digest*', base: host.path)
        expect(left).to contain_exactly('etc/docker-digest', 'var/lib/docker-digest')
      end
    end
  end
end
