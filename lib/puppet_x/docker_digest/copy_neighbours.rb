# frozen_string_literal: true

require_relative 'neighbours'

module PuppetX
  module DockerDigest
    # The resources in the catalog that bear on one copy. The engine is not among them.
    class CopyNeighbours < Neighbours
      def earlier
        feeders = all(:docker_image_copy).select { |copy| copy.name == Reference.canonical(@resource[:source]) }
        Ordering.new(@resource).may_precede(agent + defined('Docker::Registry') + feeders - [@resource])
      end

      def later
        Ordering.new(@resource).may_follow(all(:docker_image_digest).select { |image| ours?(image.name) } + runs)
      end

      private

      def ours?(reference)
        Reference.canonical(reference) == @resource.name
      end
    end
  end
end
