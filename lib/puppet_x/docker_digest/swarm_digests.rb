# frozen_string_literal: true

require_relative 'reference'

module PuppetX
  module DockerDigest
    # Chooses the digest that a puppetlabs-docker resource deploys to a swarm service, if a `docker_image_digest`
    # manages the tag. The digest is never newer than the one that `docker_image_digest` has accepted, so no other
    # resource updates the service's image.
    class SwarmDigests
      def initialize(deployer)
        @deployer = deployer
      end

      # `image` with a digest. Nil if the tag is not managed, or if this is its first use on the host.
      def reference(service, image)
        resource = @deployer.managed_images.find { |managed| managed[:image] == Reference.canonical(image) }
        return unless resource

        unless listed?(resource, service)
          resource.warning("#{@deployer.ref} does not update the image of #{service}; add #{service} to services here")
        end
        digest = deployed_digest(resource, service) || pinned_digest(resource) || local_digest(resource)
        "#{image}@#{digest}" if digest
      end

      private

      # A service keeps its digest. A new service gets the digest of one that is listed in `services`.
      def deployed_digest(resource, service)
        digests = deployed.select { |_name, (tag, digest)| digest && Reference.canonical(tag) == resource[:image] }
                          .transform_values(&:last)
        digests[service] || digests.find { |name, _digest| listed?(resource, name) }&.last
      end

      def pinned_digest(resource)
        resource[:ensure].to_s[/\Asha\d+:\h+\z/]
      end

      # docker-digest does not update the local image of a resource that lists only services.
      def local_digest(resource)
        return if Array(resource[:services]).any? && Array(resource[:containers]).empty?

        resource.provider.local_state[:ensure][/\Asha\d+:\h+\z/]
      end

      def listed?(resource, service)
        [resource[:services]].flatten.intersection(['*', service]).any?
      end

      # The tag and the digest of each service in the swarm, by name.
      def deployed
        @deployed ||= begin
          ids = docker('service', 'ls', '--quiet').split
          format = '--format={{.Spec.Name}} {{with .Spec.TaskTemplate.ContainerSpec}}{{.Image}}{{else}}-{{end}}'
          lines = ids.empty? ? [] : docker('service', 'inspect', format, *ids).lines
          lines.map(&:split).to_h.transform_values { |image| image.split('@') }
        end
      end

      def docker(*arguments)
        Puppet::Util::Execution.execute(['docker', *arguments], failonfail: true, combine: false)
      end
    end
  end
end
