# frozen_string_literal: true

require_relative 'dist'

# A root directory with a shell, the basic tools, Docker's client and the libraries that the packages require: no Java.
# Its service manager only records its arguments. Its mounts and files end with the lab.
class BareHost
  PROGRAMS = %w[bash docker flock nice stat].freeze
  LIBRARIES = %w[libm.so.6 libgcc_s.so.1 libstdc++.so.6 libz.so.1].freeze
  ENVIRONMENT = %w[PATH=/usr/bin:/bin HOME=/root].freeze

  def initialize(engine)
    @root = Dir.mktmpdir
    FileUtils.mkdir_p(%w[bin proc root tmp run/systemd/system var/lib/dpkg].map { |dir| path(dir) })
    copy_programs
    copy_busybox
    %w[systemctl deb-systemd-invoke].each { |name| write("bin/#{name}", %(#!/bin/sh\necho "$*" >>/calls\n), 0o755) }
    write('etc/passwd', "root:x:0:0::/root:/bin/sh\n")
    write('etc/hosts', "127.0.0.1 localhost registry.test\n")
    mount(engine)
  end

  def path(name = '')
    File.join(@root, name)
  end

  def write(name, content, mode = 0o644)
    FileUtils.mkdir_p(File.dirname(path(name)))
    File.binwrite(path(name), content, perm: mode)
  end

  def run(*command)
    Lab::Command.run({}, 'env', *inside(command))
  end

  def start(*command, until_logged:)
    log = path('tmp/log')
    Lab::Daemon.new('/usr/bin/env', *inside(command), log: log) { File.read(log).include?(until_logged) }
  end

  # Runs dpkg or rpm on this root, and returns the calls that the package's scripts made to the service manager.
  def manage(program, *arguments)
    write('calls', '')
    Dist.run(program, "--root=#{@root}", *arguments)
    File.readlines(path('calls'), chomp: true)
  end

  private

  def inside(command)
    ['--ignore-environment', *ENVIRONMENT, '/usr/sbin/chroot', @root, *command]
  end

  def copy_programs
    programs = PROGRAMS.map { |name| Dist.run('which', name).chomp }
    programs.each { |program| write("bin/#{File.basename(program)}", File.binread(program), 0o755) }
    libraries(programs).each { |library| write(library, File.binread(library), 0o755) }
  end

  def copy_busybox
    write('bin/busybox', File.binread(Lab::Layer::BUSYBOX), 0o755)
    applets = Dist.run(path('bin/busybox'), '--list').split - PROGRAMS - ['busybox']
    applets.each { |name| File.symlink('busybox', path("bin/#{name}")) }
  end

  def libraries(programs)
    linked = Dist.run('ldd', *programs).scan(%r{(/\S+) \(0x}).flatten.uniq
    directory = File.dirname(linked.grep(/libc\.so/).first)
    linked | LIBRARIES.map { |name| File.join(directory, name) }
  end

  def mount(engine)
    Dist.run('mount', '--types', 'proc', 'proc', path('proc'))
    %w[/dev/null /dev/random /dev/urandom].each { |device| share(device, device) }
    share(engine.url.delete_prefix('unix://'), 'var/run/docker.sock')
  end

  def share(file, name)
    write(name, '')
    Dist.run('mount', '--bind', file, path(name))
  end
end
