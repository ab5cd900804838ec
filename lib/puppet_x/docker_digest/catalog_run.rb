# frozen_string_literal: true

require_relative 'late_failures'
require_relative 'release_order'
require_relative 'unit_refresh'

module PuppetX
  module DockerDigest
    # Which containers and Compose services `docker-digest` has restarted in this Puppet run, and which refreshes Puppet
    # has scheduled since. This prevents a second restart. A container is identified by its name, and a Compose service
    # as `PROJECT/SERVICE`.
    class CatalogRun
      # Extends the run's relationship graph. Puppet tells a type neither when the graph is complete, nor who sent a
      # refresh, nor that a resource was skipped.
      module Graph
        attr_accessor :docker_digest_run

        def matching_edges(event, source = nil)
          super.each { |edge| docker_digest_run.scheduled(edge) if edge.callback && event.status != 'noop' }
        end

        def finish(resource)
          docker_digest_run.finished(resource)
          super
        end

        private

        def replace_containers_with_anchors(catalog)
          super.tap { docker_digest_run.prepare(self) }
        end
      end

      class << self
        # For puppetlabs-docker's function `docker_params_changed`, which has no access to the catalog. It is nil until
        # Puppet builds the graph.
        attr_reader :current

        def of(catalog)
          @current = new(catalog) unless @current&.catalog.equal?(catalog)
          @current
        end
      end

      # `kept` maps a container or service to its current image, if the manifest names a new tag that is not deployed
      # yet.
      attr_reader :catalog, :kept

      def initialize(catalog)
        @catalog = catalog
        @refreshes = []
        @restarts = {}
        @kept = {}
        @units = {}.compare_by_identity
      end

      def watch(graph)
        graph.extend(Graph).docker_digest_run = self
      end

      def prepare(graph)
        ReleaseOrder.new(graph, images).add
        selected_runs.select(&:service).each { |run| @units[run.service] ||= UnitRefresh.new(run, self) }
      end

      def selected_runs
        @selected_runs ||= images.flat_map { |image| image.related.selected_runs }
      end

      def scheduled(edge)
        @refreshes << edge
      end

      def finished(resource)
        @units[resource]&.finished
      end

      # The reply to `plan` lists a container as kept even if `apply` then moves it to the new tag.
      def record(result)
        @kept.merge!(result.kept)
        result.restarted.each do |name|
          @kept.delete(name)
          @restarts[name] = @refreshes.size
        end
      end

      # Whether the resource that restarts this container has failed, or was skipped.
      def image_failed?(container)
        image = images.find { |each| each.related.selected_runs.map(&:container).include?(container) }
        status = image && status_of(image)
        status && (status.failed? || status.skipped?)
      end

      def status_of(resource)
        LateFailures.reports.map { |report| report.resource_statuses[resource.ref] }.compact.first
      end

      def restarted?(name)
        @restarts.key?(name)
      end

      # The resources that have scheduled a refresh of `target`, without those from before docker-digest restarted
      # `name`.
      def refresh_sources(target, name)
        @refreshes.drop(@restarts.fetch(name, 0)).select { |edge| edge.target.equal?(target) }.map(&:source)
      end

      private

      def images
        @images ||= catalog.resources.select { |resource| resource.type == :docker_image_digest }
      end
    end
  end
end
