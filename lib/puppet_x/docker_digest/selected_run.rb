# frozen_string_literal: true

module PuppetX
  module DockerDigest
    # A `docker::run` whose container is in the `containers` of a `docker_image_digest`, so `docker-digest` restarts it.
    class SelectedRun
      attr_reader :define, :container

      def initialize(define, container)
        @define = define
        @container = container
        @parts = define.catalog.adjacent(define, direction: :out).group_by(&:type)
      end

      def image
        define[:image]
      end

      def service
        @parts[:service]&.first
      end

      # The resource that would restart the container. There is none with `manage_service => false`.
      def starter
        service || @parts[:notify]&.find { |notify| notify.title.end_with?('_docker_params_changed') }
      end

      def files
        @parts.fetch(:file, [])
      end

      def depends_on?(other)
        Array(define[:depends]).grep(String).any? { |title| title.gsub(/[^\w.-]/, '-') == other.container }
      end
    end
  end
end
