# frozen_string_literal: true

require_relative 'agent'
require_relative 'request'
require_relative 'state_file'

module PuppetX
  module DockerDigest
    # Tells the agent when the last `docker_image_digest` has left the catalog. Puppet calls no provider then, and
    # has no hook for a finished catalog, so this wraps `Catalog#apply`: only on a host where Puppet names images.
    module EmptyCatalog
      MARK = 'catalog.json'

      # Prepended to Puppet's catalog.
      module Hook
        def apply(*)
          super.tap { EmptyCatalog.report(self) }
        end
        ruby2_keywords :apply
      end

      class << self
        def watch
          Puppet::Resource::Catalog.prepend(Hook) if StateFile.exist?(MARK)
        end

        # It never fails the run. The mark stays until the agent has heard, so the next run tries again.
        def report(catalog)
          request = Request.whole_catalog(catalog, [])
          return if request.empty? || names_images?(catalog) || !news?(request)

          tell(request)
        rescue NotInstalled => e
          Puppet.debug("docker_image_digest: #{e.message}")
        rescue StandardError => e
          Puppet.warning("docker_image_digest: the agent still follows images that have left the catalog: #{e.message}")
        end

        private

        def names_images?(catalog)
          catalog.resources.any? { |resource| resource.type == :docker_image_digest }
        end

        # A `puppet apply` of anything but the manifest that named the images says nothing about them.
        def news?(request)
          last = (StateFile.read(MARK) || {}).slice('run_mode', 'manifest')
          StateFile.exist?(MARK) && (request['run_mode'] == 'agent' || last <= request)
        end

        def tell(request)
          warning = Agent.shared.request('prefetch', request.merge('resources' => [])).fetch('warnings', []).first
          Puppet.warning("docker_image_digest: #{warning}") if warning
        ensure
          Agent.shared.close
        end
      end
    end
  end
end
