# frozen_string_literal: true

require 'json'
require_relative 'catalog_run'
require_relative 'override_file'

module PuppetX
  module DockerDigest
    # Extends the provider of a `docker_compose`, so that `compose up` pulls a managed tag only if it is missing, and
    # leaves a service on its previous tag for as long as the agent does.
    #
    # `up --pull` would apply to every service of the project. An override file changes only the services of managed
    # tags, and recreates nothing, because `pull_policy` is not part of a container's config hash.
    # See https://github.com/compose-spec/compose-spec/blob/main/05-services.md#pull_policy
    module ComposePulls
      PULLING_POLICY = /\A(always|refresh|daily|weekly|every_.*)\z/.freeze

      # A refresh calls this too.
      def create
        with_override { super }
      end

      # The provider compares each container's image with the files. The agent also reads the override file, so an
      # image that is no longer kept must leave it.
      def exists?
        kept_images.any? || override.text.include?('"image":') ? with_override { super } : super
      end

      private

      def override
        OverrideFile.new(resource.ref)
      end

      def with_override
        files = resource[:compose_files]
        services = overrides
        # Containers name the file in a label, and the agent reads the project from there, so the file is never removed.
        override.write('services' => services) if services.any? || override.exist?
        resource[:compose_files] = files + [override.path] if services.any?
        yield
      ensure
        resource[:compose_files] = files
      end

      def overrides
        @pull_policies ||= pull_policy_overrides
        resource.delete(:up_args) if pull_always? && @pull_policies.any?
        @pull_policies.merge(kept_images) { |_service, policy, image| policy.merge(image) }
      end

      def kept_images
        kept = CatalogRun.of(resource.catalog).kept.select { |name, _| name.start_with?("#{resource.name}/") }
        kept.to_h { |name, image| [name.delete_prefix("#{resource.name}/"), { 'image' => image }] }
      end

      # `--pull=always` would win over the file, so the file takes its place for the other services.
      def pull_policy_overrides
        managed, others = configured_services.partition { |_name, service| pulls_managed_tag?(service) }
        overrides = managed.to_h.transform_values { { 'pull_policy' => 'missing' } }
        return overrides unless pull_always? && overrides.any?

        overrides.merge(others.to_h.transform_values { { 'pull_policy' => 'always' } })
      end

      def pulls_managed_tag?(service)
        (pull_always? || PULLING_POLICY.match?(service['pull_policy'])) &&
          resource.managed_images.any? { |image| image.related.same_image?(service['image']) }
      end

      def pull_always?
        resource[:up_args] == '--pull=always'
      end

      def configured_services
        files = resource[:compose_files].flat_map { |file| ['--file', file] }
        arguments = ['compose', *files, '--project-name', resource.name, *resource[:options], 'config', '--format=json']
        JSON.parse(execute(['docker', *arguments], failonfail: true, combine: false)).fetch('services')
      end
    end
  end
end
