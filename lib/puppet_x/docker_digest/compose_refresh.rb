# frozen_string_literal: true

require_relative 'catalog_run'

module PuppetX
  module DockerDigest
    # A refresh of a `docker_compose` kills the whole project. This extends its provider to spare the services that
    # `docker-digest` has just restarted. It uses `configured_services` of ComposePulls.
    module ComposeRefresh
      def restart
        @refreshing = true
        super
      ensure
        @refreshing = false
      end

      def docker(*arguments)
        return super unless @refreshing && arguments.flatten.last == 'kill'

        fresh, others = configured_services.keys.partition { |service| just_restarted?(service) }
        return super if fresh.empty?

        super(arguments.flatten + others) if others.any?
      end

      private

      def just_restarted?(service)
        run = CatalogRun.of(resource.catalog)
        name = "#{resource.name}/#{service}"
        run.restarted?(name) && run.refresh_sources(resource, name).all? { |from| from.type == :docker_image_digest }
      end
    end
  end
end
