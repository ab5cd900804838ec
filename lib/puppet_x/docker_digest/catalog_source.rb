# frozen_string_literal: true

require 'digest'

module PuppetX
  module DockerDigest
    # The request fields that say where this run's catalog came from. `docker-digest` uses them to tell the host's main
    # catalog from a one-off `puppet apply`. See "When an image leaves the catalog" in docs/state.md.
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
