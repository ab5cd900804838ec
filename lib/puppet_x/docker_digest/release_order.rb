# frozen_string_literal: true

require 'set'
require_relative 'settings'

module PuppetX
  module DockerDigest
    # Puts each image after the configuration of its workloads, so that the agent deploys both with one restart.
    #
    # This edits the finished graph, which has every automatic relationship, and in which a class or a defined type is a
    # pair of vertices. A relationship that would close a cycle is left out, so the earlier rules win.
    class ReleaseOrder
      def initialize(graph, images)
        @graph = graph
        @images = images.select { |image| image.related.deploys? }
      end

      def add
        @images.each { |image| follow(image, before_runs_of(image)) }
        groups.each do |members|
          members.each { |image| follow(image, members.flat_map { |member| before_runs_of(member) }) }
        end
        @images.each { |image| follow(image, before_projects_of(image)) }
        order_dependants
      end

      private

      def before_runs_of(image)
        image.related.selected_runs.flat_map { |run| prerequisites(run.starter) }
      end

      # docker_compose does not autorequire its files, so manifest order may be all that puts them first.
      def before_projects_of(image)
        @before_projects_of ||= begin
          paths = image.related.compose_files.values.flatten
          image.related.compose_projects.flat_map { |project| prerequisites(project) } +
            image.related.all(:file).select { |file| paths.include?(file[:path]) }
        end
      end

      # A unit restarts with the unit that it requires. If its new start script were on disk by then, it would pull and
      # run a new tag without the gate.
      def order_dependants
        runs = @images.flat_map { |image| image.related.selected_runs.select(&:service).product([image]) }
        runs.product(runs).each do |(dependant, _), (run, image)|
          dependant.files.each { |file| follow(file, [image]) } if dependant.depends_on?(run)
        end
      end

      def prerequisites(resource)
        @graph.direct_dependencies_of(resource).reject { |other| other.type == :docker_image_digest }
      end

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

      def reached_from(resource)
        seen = Set.new
        pending = [resource]
        while (vertex = pending.pop)
          pending.concat(@graph.direct_dependents_of(vertex)) if seen.add?(vertex)
        end
        seen
      end
    end
  end
end
