# frozen_string_literal: true

require 'json'
require_relative 'catalog_run'
require_relative 'override_file'

module PuppetX
  module DockerDigest
    # Extends the provider of a `docker_compose`, for managed tags: those that have a `docker_image_digest` resource.
    # `compose up` then pulls such a tag only if it is missing. And if the files name a new tag that `docker-digest` has
    # not deployed yet, the service keeps its previous image.
    #
    # `up --pull` would apply to every service of the project. An override file changes only the services of managed
    # tags, and recreates nothing, because `pull_policy` is not part of a container's config hash.
    # See https://github.com/compose-spec/compose-spec/blob/main/05-services.md#pull_policy
    module ComposePulls
      PULLING_POLICY = /\A(always|refresh|daily|weekly|every_.*)\z/.freeze

      # The provider also calls `create` when it is refreshed.
      def create
        with_override { super }
      end

      # The provider compares each container's image with the files. docker-digest also reads the override file, so a
      # previous image must be removed from it once the service has moved to the new tag.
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
        # The file is never removed: the containers' labels list it, and docker-digest reads every file that they list.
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

      # `--pull=always` would win over the override file, so the flag is dropped, and the file sets `always` for the
      # other services.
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
