# frozen_string_literal: true

require 'shellwords'
require_relative 'command'
require_relative 'reference'
require_relative 'run_pulls'

module PuppetX
  module DockerDigest
    # Gives the agent, `docker-digest`, the new container settings of each `docker::run` that moves to a new tag and has
    # the parameter `restart`, and so no systemd unit.
    #
    # Those settings are a shell command, which only a shell and the `docker` command can read. So this creates a
    # container from them, which never starts and which the agent inspects. SUFFIX and LABEL must match the agent's
    # ContainerPlanner.
    class RunDefinitions
      SUFFIX = '.docker-digest-definition-000000000000'
      LABEL = 'io.github.dockerdigest.defined-image'
      START = /\Adocker run -d /.freeze

      # One update can include the images of later resources, so this covers the `docker::run` resources of all images.
      def initialize(resource, catalog_run)
        @resource = resource
        @runs = catalog_run.selected_runs.select { |run| RunPulls.command_of(run.container)&.match?(START) }
      end

      def provide
        @runs.each { |run| create(run) }
        yield
      ensure
        remove
      end

      # Also removes the containers that a killed Puppet run has left. An error is only logged, because the agent
      # reports a Docker daemon that is down.
      def remove
        return if @runs.empty?

        ids = Command.output('docker', 'ps', '--all', '--quiet', "--filter=name=#{Regexp.escape(SUFFIX)}$").split
        Command.output('docker', 'rm', '--volumes', *ids) if ids.any?
      rescue Error => e
        @resource.debug("no container named *#{SUFFIX} was removed: #{e.message}")
      end

      private

      def create(run)
        id, image = RunPulls.image_of(run.container)
        return if id.nil? || Reference.canonical(image) == Reference.canonical(run.image)

        Command.output('/bin/sh', '-c', command(run, id))
      rescue Error => e
        return unless @resource.related.selected_runs.include?(run)

        raise Error.new("the settings of #{run.define.ref} cannot be used: #{e.message}; correct them", kind: 'config')
      end

      # Uses the id of the current image, because the new image may not be on the host yet.
      def command(run, image_id)
        name, image = [run.container, run.image].map { |text| Regexp.escape(text) }
        parts = /--name #{name} --cidfile=\S+ (--restart=\S+) #{image}(?!\S)/.match(RunPulls.command_of(run.container))
        raise Error, 'this version of puppetlabs-docker builds an unknown command' unless parts

        own = ['--name', run.container + SUFFIX, '--label', "#{LABEL}=#{run.image}", image_id].shelljoin
        "#{parts.pre_match.sub(START, 'docker create ')}#{parts[1]} #{own}#{parts.post_match}"
      end
    end
  end
end
