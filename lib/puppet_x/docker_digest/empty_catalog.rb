# frozen_string_literal: true

require_relative 'agent'
require_relative 'request'
require_relative 'state_file'

module PuppetX
  module DockerDigest
    # Tells the agent, `docker-digest`, when the last `docker_image_digest` has left the catalog, so that it forgets the
    # attributes of those resources.
    #
    # This patches `Catalog#apply`, because no public interface can do it. Puppet calls no provider for such a catalog.
    # A helper resource in the module's class would not run if the catalog lacks that class. Puppet's `resourcefile` is
    # unreliable: it is also written under noop, and by default not by `puppet apply`. The patch is installed only while
    # the agent's state has images from Puppet.
    module EmptyCatalog
      STATE_FILE = 'catalog.json'

      # Prepended to Puppet::Resource::Catalog by `install`.
      module Hook
        def apply(*)
          super.tap { EmptyCatalog.report(self) }
        end
        ruby2_keywords :apply
      end

      class << self
        def install
          Puppet::Resource::Catalog.prepend(Hook) if StateFile.exist?(STATE_FILE)
        end

        # Never fails the run. Only the agent removes the state file, so after an error the next run tries again.
        def report(catalog)
          request = Request.whole_catalog(catalog, [])
          return if request.empty? || images?(catalog) || !replaces_last?(request)

          send_to_agent(request)
        rescue NotInstalled => e
          Puppet.debug("docker_image_digest: #{e.message}")
        rescue StandardError => e
          Puppet.warning("docker_image_digest: the agent still follows images that have left the catalog: #{e.message}")
        end

        private

        def images?(catalog)
          catalog.resources.any? { |resource| resource.type == :docker_image_digest }
        end

        # A `puppet apply` counts only if it has the manifest that declared the images.
        def replaces_last?(request)
          last = (StateFile.read(STATE_FILE) || {}).slice('run_mode', 'manifest')
          StateFile.exist?(STATE_FILE) && (request['run_mode'] == 'agent' || last <= request)
        end

        def send_to_agent(request)
          warning = Agent.shared.request('prefetch', request.merge('resources' => [])).fetch('warnings', []).first
          Puppet.warning("docker_image_digest: #{warning}") if warning
        ensure
          Agent.shared.close
        end
      end
    end
  end
end
