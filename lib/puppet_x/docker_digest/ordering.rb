# frozen_string_literal: true

require 'set'

module PuppetX
  module DockerDigest
    # Drops the automatic relationships that would create a cycle. Puppet itself only drops one that a direct
    # relationship contradicts, so `Class['docker'] -> Class['profile::images']` would fail the whole run.
    class Ordering
      def initialize(resource)
        @resource = resource
        @catalog = resource.catalog
      end

      def may_precede(candidates)
        unreached(candidates, :out, :in)
      end

      def may_follow(candidates)
        unreached(candidates, :in, :out)
      end

      private

      # The first search usually rules out a cycle, and is the cheaper one: few resources come before the Docker service
      # or after a container.
      def unreached(candidates, direction, opposite)
        return candidates unless reached_from(candidates, opposite).include?(@resource)

        candidates - reached_from([@resource], direction)
      end

      def reached_from(resources, direction)
        seen = Set.new
        pending = resources.product([:leaving])
        while (step = pending.pop)
          pending.concat(steps_after(*step, direction)) if seen.add?(step)
        end
        seen.map(&:first)
      end

      # The search visits a resource in two phases, because a relationship with a class applies to all that it contains.
      # From :entering it goes to the contained resources, which are the catalog's own edges. From :leaving it follows
      # the resource's relationships, and then those of the class that contains it.
      def steps_after(resource, phase, direction)
        if phase == :entering
          [[resource, :leaving]] + @catalog.adjacent(resource, direction: :out).product([:entering])
        else
          @catalog.relationship_graph.adjacent(resource, direction: direction).product([:entering]) +
            @catalog.adjacent(resource, direction: :in).product([:leaving])
        end
      end
    end
  end
end
