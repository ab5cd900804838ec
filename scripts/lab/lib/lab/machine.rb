# frozen_string_literal: true

require 'fileutils'
require_relative 'command'

module Lab
  # A Debian that boots systemd in an unprivileged container, on the lab's network. Its disk survives a reboot.
  class Machine
    NAME = 'machine'

    # `shares` are paths that are also mounted in the machine, each with `ro` or `rw`.
    def initialize(dir, shares)
      @dir = dir
      @shares = shares
      upper, work, = FileUtils.mkdir_p(["#{dir}/upper", "#{dir}/work", file('/')])
      layers = "lowerdir=#{CACHE}/system,upperdir=#{upper},workdir=#{work}"
      Command.output({}, 'mount', '--types', 'overlay', '--options', layers, 'lab', file('/'))
    end

    # The lab's path for a file on the machine's disk.
    def file(path)
      File.join(@dir, 'root', path)
    end

    def boot
      mounts = @shares.map { |path, mode| "--mount=type=bind,src=#{path},dst=#{path},#{mode}=true,bind-nonrecursive" }
      podman('run', '--detach', '--name', NAME, '--hostname', NAME, '--systemd=always', '--network=host',
             "--cgroup-parent=/#{ENV.fetch('LAB_CGROUP')}", *mounts, '--rootfs', file('/'), '/sbin/init')
      Lab.await('systemd to boot') { run({}, 'systemctl', 'is-system-running').stdout.match?(/running|degraded/) }
    end

    def reboot
      podman('rm', '--force', '--time=60', NAME)
      boot
    end

    def run(env, *command)
      Command.run({}, *podman_command, 'exec', *env.map { |name, value| "--env=#{name}=#{value}" }, NAME, *command)
    end

    def destroy
      podman('rm', '--force', '--ignore', '--time=0', NAME)
      Command.output({}, 'umount', '--lazy', file('/'))
    end

    private

    def podman(*arguments)
      Command.output({}, *podman_command, *arguments)
    end

    def podman_command
      [File.join(SCRIPTS, 'podman'), @dir]
    end
  end
end
