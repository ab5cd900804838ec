# frozen_string_literal: true

require 'fileutils'
require 'openssl'

module Lab
  # A Puppet CA. With certificates made beforehand, the servers can start in parallel and no node has to enrol.
  class CertificateAuthority
    DAY = 86_400

    def initialize
      @key = OpenSSL::PKey::RSA.new(2048)
      @name = OpenSSL::X509::Name.parse('/CN=Puppet CA: lab')
      @certificate = sign(@name, @key, 'basicConstraints' => 'CA:TRUE', 'keyUsage' => 'keyCertSign,cRLSign')
    end

    # Fills an ssldir as enrolment would.
    def enrol(certname, ssldir)
      key = OpenSSL::PKey::RSA.new(2048)
      certificate = sign(OpenSSL::X509::Name.parse("/CN=#{certname}"), key, 'subjectAltName' => "DNS:#{certname}")
      files = { 'certs/ca' => @certificate, 'crl' => revocations }
      files.merge("certs/#{certname}" => certificate, "private_keys/#{certname}" => key).each do |name, content|
        FileUtils.mkdir_p(File.dirname("#{ssldir}/#{name}"))
        File.write("#{ssldir}/#{name}.pem", content.to_pem)
      end
    end

    private

    def sign(subject, key, extensions)
      certificate = build(OpenSSL::X509::Certificate, version: 2, serial: rand(1 << 62), subject: subject,
                                                      public_key: key, not_before: Time.now - DAY,
                                                      not_after: Time.now + DAY)
      factory = OpenSSL::X509::ExtensionFactory.new
      extensions.each { |name, value| certificate.add_extension(factory.create_extension(name, value)) }
      certificate.sign(@key, 'SHA256')
    end

    def revocations
      build(OpenSSL::X509::CRL, version: 1, last_update: Time.now - DAY, next_update: Time.now + DAY)
        .sign(@key, 'SHA256')
    end

    def build(type, **fields)
      type.new.tap { |made| fields.merge(issuer: @name).each { |name, value| made.public_send("#{name}=", value) } }
    end
  end
end
