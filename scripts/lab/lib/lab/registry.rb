# frozen_string_literal: true

require 'net/http'
require 'socket'
require_relative 'daemon'
require_relative 'index'

module Lab
  # A private registry, and a client that publishes images to it.
  class Registry
    Request = Struct.new(:verb, :repository, :kind, :target) do
      def to_s
        "#{verb} /v2/#{repository}/#{kind}/#{target}"
      end
    end
    LOG_LINE = %r{"([A-Z]+) /v2/(\S+)/(manifests|blobs)/(\S+) HTTP}.freeze

    # `login` is a user name and a password that the registry then requires.
    def initialize(dir, port: TCPServer.open('127.0.0.1', 0) { |server| server.addr[1] }, login: nil)
      @dir = dir
      @port = port
      @login = login
      @daemon = Daemon.new('registry', dir, port.to_s, log: log, env: login ? basic_auth : {}) { listening? }
    end

    def address
      "127.0.0.1:#{@port}"
    end

    # The full reference of `name` or `name:tag`.
    def [](name)
      "#{address}/#{name}"
    end

    # Publishes an Index, which takes the options, as `name` or `name:tag`, and returns it.
    def push(name, version, **options)
      Index.new(name[/[^:]+/], version, **options).tap { |index| publish(name, index.manifest) }
    end

    def publish(name, manifest)
      repository, tag = name.split(':')
      Net::HTTP.start('127.0.0.1', @port) { |http| upload(http, repository, manifest, tag || 'latest') }
    end

    # The requests for manifests and blobs that arrive while the block runs.
    def requests_during
      start = File.size(log)
      yield
      File.read(log, nil, start).scan(LOG_LINE).map { |fields| Request.new(*fields) }
    end

    # The file in which the registry stores a blob or a manifest, for a test that damages it.
    def file_of(blob)
      hex = blob.digest.delete_prefix('sha256:')
      File.join(@dir, 'data/docker/registry/v2/blobs/sha256', hex[0, 2], hex, 'data')
    end

    def stop
      @daemon.stop
    end

    private

    def log
      File.join(@dir, 'log')
    end

    def listening?
      TCPSocket.open('127.0.0.1', @port) { true }
    rescue Errno::ECONNREFUSED
      false
    end

    def basic_auth
      FileUtils.mkdir_p(@dir)
      file = File.join(@dir, 'htpasswd')
      system('htpasswd', '-Bbc', file, *@login, err: File::NULL, exception: true)
      { 'REGISTRY_AUTH_HTPASSWD_REALM' => 'lab', 'REGISTRY_AUTH_HTPASSWD_PATH' => file }
    end

    def upload(http, repository, blob, tag = blob.digest)
      blob.children.each { |child| upload(http, repository, child) }
      if blob.manifest?
        call(http, 'PUT', "/v2/#{repository}/manifests/#{tag}", blob.bytes, blob.media_type)
      else
        location = URI(call(http, 'POST', "/v2/#{repository}/blobs/uploads/")['Location'])
        call(http, 'PUT', "#{location.request_uri}&digest=#{blob.digest}", blob.bytes)
      end
    end

    def call(http, verb, path, body = '', type = 'application/octet-stream')
      headers = { 'Content-Type' => type }
      headers['Authorization'] = "Basic #{[@login.join(':')].pack('m0')}" if @login
      response = http.send_request(verb, path, body, headers)
      raise Error, "#{verb} #{path} gave #{response.code}: #{response.body}" unless response.is_a?(Net::HTTPSuccess)

      response
    end
  end
end
