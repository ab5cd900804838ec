# frozen_string_literal: true

require 'json'
require 'net/http'
require 'time'
require 'yaml'
require_relative 'certificate_authority'
require_relative 'daemon'
require_relative 'node'

module Lab
  # Puppet Server, PuppetDB and PostgreSQL, with the checkout's module. They have the lab's /etc/puppet and the usual
  # ports, so a lab can run only one site.
  class Site
    CONFDIR = '/etc/puppet'
    MODULE = %w[data functions hiera.yaml lib manifests metadata.json types].freeze
    START_SECONDS = 400

    # Starts the servers in the background; `await` waits for them.
    def initialize(dir)
      @dir = dir
      @authority = CertificateAuthority.new
      prepare_files
      postgres = start('postgres', 'ready to accept connections')
      @servers = { 'puppetserver' => Thread.new { start('puppetserver', 'ready to handle requests') },
                   'puppetdb' => Thread.new { start('puppetdb', 'disabling maintenance mode') },
                   'postgres' => Thread.new { postgres } }
    end

    def await(names = @servers.keys)
      names.each { |name| @servers.fetch(name).join }
    end

    # Write the code before the first compile: the server reads it once.
    def write(name, content)
      FileUtils.mkdir_p(File.dirname("#{CONFDIR}/#{name}"))
      File.write("#{CONFDIR}/#{name}", content)
    end

    # Starts the compiler's resident agent, which has no engine.
    def serve(*options)
      File.write(log('resident'), '')
      Daemon.new('../../bin/docker-digest', 'serve', *options, log: log('resident')) do
        File.read(log('resident')).include?('follows')
      end
    end

    def node(certname, engine)
      Node.new(certname, engine, "#{@dir}/#{certname}").tap { |node| @authority.enrol(certname, node.ssldir) }
    end

    def query(pql)
      post('query/v4', query: pql)
    end

    # Sends PuppetDB a command, as Puppet Server would at `time`, and waits until it is stored.
    def submit(command, version, certname, time, payload = {})
      query = URI.encode_www_form(command: command, version: version, certname: certname,
                                  secondsToWaitForCompletion: 60)
      post("cmd/v1?#{query}", payload.merge(certname: certname, producer_timestamp: time.utc.iso8601))
    end

    # Starts PuppetDB's hourly expiry of the nodes that have not reported for `node-ttl`.
    def expire_nodes
      post('admin/v1/cmd', command: 'clean', version: 1, payload: ['expire_nodes'])
    end

    def log(name)
      "#{@dir}/#{name}.log"
    end

    def stop(names = @servers.keys)
      names.each { |name| @servers.fetch(name).value.stop }
    end

    private

    def post(path, body)
      response = Net::HTTP.post(URI("http://127.0.0.1:8080/pdb/#{path}"), JSON.generate(body),
                                'Content-Type' => 'application/json')
      raise Error, "PuppetDB refused #{body}: #{response.body}" unless response.is_a?(Net::HTTPSuccess)

      JSON.parse(response.body)
    end

    def prepare_files
      system('id puppet >/dev/null 2>&1 || useradd --system --user-group puppet', exception: true)
      FileUtils.cp_r("#{SCRIPTS}/site/.", CONFDIR)
      FileUtils.mkdir_p([@dir, copy = "#{CONFDIR}/code/modules/docker_image_digest"])
      FileUtils.cp_r(MODULE.map { |name| "#{CHECKOUT}/#{name}" }, copy)
      write('code/environments/production/manifests/site.pp', "include docker_image_digest\n")
      @authority.enrol('localhost', "#{CONFDIR}/ssl")
      FileUtils.chown_R('puppet', 'puppet', [CONFDIR, '/var/lib/puppet'])
    end

    def start(name, ready)
      Daemon.new('server', name, log: log(name), within: START_SECONDS) do
        sleep 0.2
        File.read(log(name)).include?(ready)
      end
    end
  end
end
