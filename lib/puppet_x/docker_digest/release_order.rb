# frozen_string_literal: true

require 'set'
require_relative 'settings'

module PuppetX
  module DockerDigest
    # Orders each `docker_image_digest` (an "image" here) after the files that configure its containers, so that
    # `docker-digest` deploys a new image and new configuration with one restart.
    #
    # This edits the finished graph, which has every automatic relationship, and in which a class or a defined type is a
    # pair of vertices. A relationship that would close a cycle is left out, so existing relationships win, and then the
    # earlier steps of `add`.
    class ReleaseOrder
      # The vertex that follows all resources of a docker::run.
      END_OF_RUN = 'Whit[Completed_docker::Run['

      def initialize(graph, images)
        @graph = graph
        @images = images.select { |image| image.related.deploys? }
      end

      def add
        @images.each { |image| follow(image, before_runs_of(image)) }
        groups.each do |members|
          members.each { |image| follow(image, members.flat_map { |member| before_runs_of(member) }) }
        end
        order_projects
        order_dependants
      end

      private

      def before_runs_of(image)
        image.related.selected_runs.flat_map { |run| prerequisites(run.starter) }
      end

      def order_projects
        return if @images.empty? || @images.first.related.compose_projects.empty?

        configuration = before_projects(@images.first.related)
        @images.each { |image| follow(image, configuration) }
      end

      # The resources that configure the Compose projects. Every image is ordered after them, so those that depend on an
      # image are left out, or one failed image would skip all images. So is each docker::run, which is a prerequisite
      # only because the class `docker` puts it before the projects.
      def before_projects(related)
        needs_image = reached_from(*@images)
        candidates = related.compose_projects.flat_map { |project| prerequisites(project) } + compose_files(related)
        candidates.reject { |other| needs_image.include?(other) || other.ref.start_with?(END_OF_RUN) }
      end

      # docker_compose does not autorequire its files, so manifest order may be all that puts them first.
      def compose_files(related)
        paths = related.compose_files.values.flatten
        related.all(:file).select { |file| paths.include?(file[:path]) }
      end

      # systemd restarts a unit together with the unit that it requires. If the dependant's new start script were on
      # disk by then, it would pull and run a new tag without a health check or rollback.
      def order_dependants
        runs = @images.flat_map { |image| image.related.selected_runs.select(&:service).product([image]) }
        runs.product(runs).each do |(dependant, _), (run, image)|
          dependant.files.each { |file| follow(file, [image]) } if dependant.depends_on?(run)
        end
      end

      def prerequisites(resource)
        @graph.direct_dependencies_of(resource).reject { |other| other.type == :docker_image_digest }
      end

      # Images that are updated and rolled back together; see docs/releases.md.
      def groups
        return [] if @images.size < 2

        Settings.groups(new_settings).map { |names| @images.select { |image| names.include?(image[:image]) } }
      end

      def new_settings
        file = @images.first.related.all(:file).find { |each| each[:path] == Settings.file }
        file&.parameter(:content)&.actual_content
      end

      def follow(resource, candidates)
        return if candidates.empty?

        later = reached_from(resource)
        candidates.each do |other|
          @graph.add_relationship(other, resource) unless later.include?(other) || @graph.edge?(other, resource)
        end
      end

      def reached_from(*pending)
        seen = Set.new
        while (vertex = pending.pop)
          pending.concat(@graph.direct_dependents_of(vertex)) if seen.add?(vertex)
        end
        seen
      end
    end
  end
end
