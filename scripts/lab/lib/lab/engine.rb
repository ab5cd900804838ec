# frozen_string_literal: true

require_relative 'command'
require_relative 'daemon'

module Lab
  # A private Docker engine on the `classic` or the `containerd` image store, or `podman` on its Docker socket.
  class Engine
    attr_reader :url

    def initialize(store, dir)
      @url = "unix://#{dir}/sock"
      command = store == 'podman' ? ['podman', dir, 'system', 'service', '--time=0', url] : ['engine', store, dir]
      @daemon = Daemon.new(*command, log: "#{dir}/log") { run('version').status.zero? }
    end

    def docker(*arguments)
      Command.output({ 'DOCKER_HOST' => url }, 'docker', *arguments)
    end

    # A line for each name and digest of each local image.
    def images
      docker('images', '--digests', '--format', '{{.Repository}}:{{.Tag}} {{.Digest}} {{.ID}}').lines(chomp: true).sort
    end

    # The version label of a local image, or nil if the engine does not have the image.
    def version_of(image)
      result = run('image', 'inspect', '--format', '{{index .Config.Labels "org.opencontainers.image.version"}}', image)
      result.stdout.strip if result.status.zero?
    end

    def version_running_in(container)
      docker('exec', container, '/busybox', 'cat', '/version')
    end

    def id_of(container_or_image)
      docker('inspect', '--format', '{{.Id}}', container_or_image)
    end

    # The name of a workload's container for each time that it starts while the block runs, sorted.
    def starts_during
      since = Time.now
      yield
      period = ['--since', since.strftime('%s.%N'), '--until', Time.now.strftime('%s.%N')]
      names = docker('events', *period, '--filter', 'event=start', '--format', '{{.Actor.Attributes.name}}').split
      names.grep_v(/\.docker-digest-pause-/).sort
    end

    def running
      docker('ps', '--format', '{{.Names}}').split.sort
    end

    def stop
      containers = docker('ps', '--quiet').split
      docker('kill', *containers) unless containers.empty?
      @daemon.stop
    end

    private

    def run(*arguments)
      Command.run({ 'DOCKER_HOST' => url }, 'docker', *arguments)
    end
  end
end
