# frozen_string_literal: true

require 'fileutils'
require_relative 'command'

module Lab
  # A key pair, and the real cosign to sign with it. Nothing is sent to Sigstore.
  class Cosign
    def initialize(dir)
      @dir = dir
      FileUtils.mkdir_p(dir)
      cosign('generate-key-pair', '--output-key-prefix', "#{dir}/cosign")
    end

    # As PEM text.
    def public_key
      File.read("#{@dir}/cosign.pub")
    end

    def sign(image, digest)
      offline = %w[--tlog-upload=false --use-signing-config=false --new-bundle-format=false]
      cosign('sign', '--yes', '--key', "#{@dir}/cosign.key", *offline, "#{image}@#{digest}")
    end

    private

    def cosign(*arguments)
      variables = { 'COSIGN_PASSWORD' => '', 'HOME' => @dir, 'TUF_MIRROR' => "file://#{@dir}" }
      Command.output(variables, File.join(CACHE, 'cosign/usr/bin/cosign'), *arguments)
    end
  end
end
