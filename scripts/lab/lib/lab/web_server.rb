# frozen_string_literal: true

require 'webrick'
require 'webrick/https'
require_relative 'command'

module Lab
  # Serves a folder over HTTPS, with a certificate of its own.
  class WebServer
    attr_reader :certificate

    def initialize(root, certificate)
      @certificate = certificate
      key = Command.output({}, 'openssl', 'req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', '-',
                           '-subj', '/CN=localhost', '-out', certificate)
      @server = WEBrick::HTTPServer.new(
        BindAddress: '127.0.0.1', Port: 0, DocumentRoot: root, Logger: WEBrick::Log.new(File::NULL), AccessLog: [],
        SSLEnable: true, SSLPrivateKey: OpenSSL::PKey.read(key),
        SSLCertificate: OpenSSL::X509::Certificate.new(File.read(certificate))
      )
      Thread.new { @server.start }
    end

    def [](name)
      "https://localhost:#{@server[:Port]}/#{name}"
    end

    def stop
      @server.shutdown
    end
  end
end
