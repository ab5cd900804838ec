# frozen_string_literal: true

require_relative 'launcher'
require_relative 'ordering'
require_relative 'other_pulls'
require_relative 'reference'
require_relative 'selected_run'
require_relative 'settings'

module PuppetX
  module DockerDigest
    # The resources in the catalog that affect one `docker_image_digest`. Most of them are from puppetlabs-docker: here
    # a "run" is a `docker::run`, and an "image" a `docker::image`.
    class RelatedResources
      def initialize(resource)
        @resource = resource
        @catalog = resource.catalog
      end

      # The resources to apply before this one. With `ensure => absent`, they include those that used the image.
      def earlier
        others = absent? ? users : pulling_units
        Ordering.new(@resource).may_precede(agent + engine + defined('Docker::Registry') + others)
      end

      # The resources to apply after this one. With `noop => true` there are none: it changes nothing, so its failure
      # must not make Puppet skip others.
      def later
        return [] unless deploys?

        starters = selected_runs.to_h { |run| [run.define, run.starter] }
        others = (users - pulling_units).map { |user| starters.fetch(user, user) }
        Ordering.new(@resource).may_follow(others + pulling_images)
      end

      # The runs whose containers docker-digest restarts. ReleaseOrder puts their configuration before this resource.
      def selected_runs
        return [] unless deploys?

        @selected_runs ||= runs.select { |run| run[:ensure] != 'absent' && selects?(container_of(run)) }
                               .map { |run| SelectedRun.new(run, container_of(run)) }.select(&:starter)
      end

      def deploys?
        !absent? && !OtherPulls.report_only?(@resource)
      end

      def selects?(container)
        Array(@resource[:containers]).flatten.intersection(['*', container]).any?
      end

      def runs
        defined('Docker::Run').select { |run| same_image?(run[:image]) }
      end

      def images
        defined('Docker::Image').select { |image| same_image?([image[:image], image[:image_tag]].compact.join(':')) }
      end

      # The same rule as `docker::sanitised_name`.
      def container_of(run)
        run.ref[/\[(.*)\]\z/m, 1].gsub(/[^\w.-]/, '-')
      end

      def containers
        runs.map { |run| container_of(run) }
      end

      def compose_projects
        return [] if OtherPulls.report_only?(@resource)

        all(:docker_compose).reject { |project| project[:ensure] == :absent }
      end

      # docker-digest deploys edits of these files, so a project with `noop => true` is left out.
      def compose_files
        compose_projects.reject { |project| project[:noop].to_s == 'true' }
                        .to_h { |project| [project.name, Array(project[:compose_files])] }
                        .select { |_name, files| files.any? && files.all?(String) }
                        .transform_values { |files| files.map { |file| File.absolute_path(file) } }
      end

      # Whether another resource would create the tag again after a purge.
      def wanted?
        others = all(:docker_image_digest).reject { |other| other[:ensure] == 'absent' }
        others.flat_map { |other| other[:local_tags] }.grep(String).any? { |tag| same_image?(tag) } ||
          (runs + images).any? { |user| user[:ensure] != 'absent' }
      end

      def same_image?(reference)
        @names ||= [@resource[:image], *@resource[:local_tags]].map { |name| Reference.canonical(name) }
        @names.include?(Reference.canonical(reference))
      end

      # In the node's catalog, an instance of a defined type has the type :component.
      def defined(type)
        all(:component).select { |resource| resource.ref.start_with?("#{type}[") }
      end

      def all(type)
        @by_type ||= @catalog.resources.group_by(&:type)
        @by_type.fetch(type, [])
      end

      private

      def pulling_units
        runs.select { |run| OtherPulls.still_pulls?(run) }
      end

      def pulling_images
        images.select { |image| OtherPulls.always_pulls?(image) }
      end

      def absent?
        @resource[:ensure] == 'absent'
      end

      def agent
        named(:package, Launcher::COMMAND) + named(:file, *Launcher.candidates, Settings.file)
      end

      def engine
        named(:service, 'docker')
      end

      def users
        runs + all(:docker_compose)
      end

      # Asking the catalog for a package that it lacks would load every package provider, which takes a second.
      def named(type, *names)
        all(type).select { |resource| names.include?(resource.title) || names.include?(resource.name) }
      end
    end
  end
end
