# frozen_string_literal: true

require 'digest'

module PuppetX
  module DockerDigest
    # The protocol's fields for the origin of this run's catalog. The agent uses them to recognise the host's catalog.
    module CatalogSource
      class << self
        def fields
          mode = Puppet.run_mode.name.to_s
          { 'run_mode' => mode, 'manifest' => (manifest unless mode == 'agent') }.compact
        end

        private

        # Code may hold a secret, so only its hash is stored.
        def manifest
          return "code:#{Digest::SHA256.hexdigest(Puppet[:code])}" unless Puppet[:code].to_s.empty?

          Puppet.lookup(:current_environment).manifest.to_s.dup.force_encoding(Encoding::UTF_8).scrub
        end
      end
    end
  end
end
