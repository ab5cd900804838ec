# frozen_string_literal: true

require_relative 'launcher'
require_relative 'ordering'
require_relative 'other_pulls'
require_relative 'reference'
require_relative 'settings'

module PuppetX
  module DockerDigest
    # The resources in the catalog that bear on one image, most of them from puppetlabs-docker.
    class Neighbours
      def initialize(resource)
        @resource = resource
        @catalog = resource.catalog
      end

      # An image is removed after what used it, and otherwise fetched before.
      def earlier
        others = absent? ? users : pulling_units
        Ordering.new(@resource).may_precede(agent + engine + defined('Docker::Registry') + others)
      end

      def later
        absent? ? [] : Ordering.new(@resource).may_follow(users - pulling_units + pulling_images)
      end

      def runs
        defined('Docker::Run').select { |run| ours?(run[:image]) }
      end

      def images
        defined('Docker::Image').select { |image| ours?([image[:image], image[:image_tag]].compact.join(':')) }
      end

      def services
        defined('Docker::Services').select { |service| service[:image].is_a?(String) && ours?(service[:image]) }
      end

      def stacks
        all(:docker_stack)
      end

      # Its title, sanitised as that does it.
      def container_of(run)
        run.ref[/\[(.*)\]\z/m, 1].gsub(/[^\w.-]/, '-')
      end

      def containers
        runs.map { |run| container_of(run) }
      end

      def compose_projects
        all(:docker_compose).reject { |project| project[:ensure] == :absent }.map(&:name)
      end

      # Whether another resource would put the tag back.
      def wanted?
        others = all(:docker_image_digest).reject { |other| other[:ensure] == 'absent' }
        others.flat_map { |other| other[:local_tags] }.grep(String).any? { |tag| ours?(tag) } ||
          (runs + images).any? { |user| user[:ensure] != 'absent' }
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

      def defined(type)
        all(:component).select { |resource| resource.ref.start_with?("#{type}[") }
      end

      # Asking the catalog for a package that it lacks would load every package provider, which takes a second.
      def named(type, *names)
        all(type).select { |resource| names.include?(resource.title) || names.include?(resource.name) }
      end

      def all(type)
        @by_type ||= @catalog.resources.group_by(&:type)
        @by_type.fetch(type, [])
      end

      def ours?(reference)
        @names ||= [@resource[:image], *@resource[:local_tags]].map { |name| Reference.canonical(name) }
        @names.include?(Reference.canonical(reference))
      end
    end
  end
end
