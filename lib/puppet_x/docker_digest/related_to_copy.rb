# frozen_string_literal: true

require_relative 'related_resources'

module PuppetX
  module DockerDigest
    # The resources in the catalog that affect one `docker_image_copy`. A copy needs no Docker engine.
    class RelatedToCopy < RelatedResources
      def earlier
        sources = all(:docker_image_copy).select { |copy| copy.name == Reference.canonical(@resource[:source]) }
        Ordering.new(@resource).may_precede(agent + defined('Docker::Registry') + sources - [@resource])
      end

      def later
        images = all(:docker_image_digest).select { |image| same_image?(image.name) }
        Ordering.new(@resource).may_follow(images + runs)
      end

      def same_image?(reference)
        Reference.canonical(reference) == @resource.name
      end
    end
  end
end
