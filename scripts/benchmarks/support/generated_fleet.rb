# frozen_string_literal: true

require 'digest'
require 'time'

module Bench
  # Nodes that exist only as facts in a site's PuppetDB, and one that asks its server for catalogs.
  class GeneratedFleet
    CANARIES = 10
    IMAGES_ON_A_NODE = 5
    SSL = "#{Lab::Site::CONFDIR}/ssl"

    # `digests` maps each image to its digest.
    def initialize(site, digests)
      @site = site
      @digests = digests
    end

    def store(count)
      Net::HTTP.start('127.0.0.1', 8080) do |http|
        CANARIES.times { |number| send_facts(http, "canary#{number}", @digests, canary: true) }
        count.times { |number| send_facts(http, "node#{number}", @digests.to_a.rotate(number).first(IMAGES_ON_A_NODE)) }
      end
      Bench.await(2) { @site.query('nodes[count()] {}').first['count'] >= count + CANARIES }
    end

    # Seconds for one catalog of a node that has every image. The server stores nothing of it.
    def compile(way)
      facts = { way: way, docker_image_digests: fact(@digests) }
      request = JSON.generate(certname: 'web', environment: 'production', facts: { values: facts },
                              trusted_facts: { values: { certname: 'web' } },
                              persistence: { facts: false, catalog: false })
      response = nil
      Bench.seconds { response = server.post('/puppet/v4/catalog', request, 'Content-Type' => 'application/json') }
           .tap { abort "a wrong catalog: #{response.body}" unless @digests.values.all? { |each| response.body[each] } }
    end

    private

    def server
      @server ||= Net::HTTP.start('localhost', 8140,
                                  use_ssl: true, ca_file: "#{SSL}/certs/ca.pem", keep_alive_timeout: 60,
                                  cert: OpenSSL::X509::Certificate.new(File.read("#{SSL}/certs/localhost.pem")),
                                  key: OpenSSL::PKey.read(File.read("#{SSL}/private_keys/localhost.pem")))
    end

    def send_facts(http, certname, images, canary: false)
      values = { role: 'web', docker_image_digests: fact(images, canary: canary) }
      command = JSON.generate(certname: certname, environment: 'production', producer: 'bench',
                              producer_timestamp: Time.now.iso8601, values: values)
      http.post("/pdb/cmd/v1?command=replace_facts&version=5&certname=#{certname}", command,
                'Content-Type' => 'application/json').value
    end

    def fact(images, canary: false)
      entries = images.to_h do |image, digest|
        entry = { status: 'current', reason: 'pinned', local_digest: digest, platform: 'linux/amd64',
                  containers: ['web'], stale_containers: [] }
        [image, entry.merge(canary ? { trials: [trial(digest)] } : { pinned_digest: digest })]
      end
      { updates_available: 0, degraded: false, images: entries }
    end

    def trial(digest)
      { content: "sha256:#{Digest::SHA256.hexdigest(digest)}", digests: [digest], healthy: true,
        since: (Time.now - 86_400).utc.iso8601 }
    end
  end
end
