# frozen_string_literal: true

require 'fileutils'
require_relative 'command'

module Lab
  # Stand-ins for the public images that examples/shop names, made of Debian's builds of the same programs.
  class BaseImages
    ROOTS = [*%w[postgres shop base].map { |part| File.join(CACHE, part) }, '/'].freeze
    NGINX_DIRS = %w[/var/lib/nginx /var/log/nginx].freeze
    POSTGRES = 'usr/lib/postgresql/15'
    POSTGRES_FILES = [*%w[initdb postgres psql pg_dump pg_isready].map { |name| "#{POSTGRES}/bin/#{name}" },
                      *%w[plpgsql dict_snowball].map { |name| "#{POSTGRES}/lib/#{name}.so" },
                      'usr/share/postgresql/15'].freeze
    # Like the public image, it asks for the password on the network, and not on the socket.
    START_POSTGRES = <<~SH
      #!/bin/sh -e
      mkdir -p "$PGDATA" /var/run/postgresql
      chown postgres "$PGDATA" /var/run/postgresql
      [ -e "$PGDATA/PG_VERSION" ] || su postgres -c '
        echo "$POSTGRES_PASSWORD" >/tmp/password
        /#{POSTGRES}/bin/initdb --no-sync --auth-local=trust --auth-host=scram-sha-256 --pwfile=/tmp/password &&
        echo "host all all all scram-sha-256" >>"$PGDATA/pg_hba.conf" &&
        echo "CREATE DATABASE $POSTGRES_DB" | /#{POSTGRES}/bin/postgres --single postgres'
      exec su postgres -c 'exec /#{POSTGRES}/bin/postgres -h 0.0.0.0 -c jit=off'
    SH
    SETTINGS = {
      'busybox:1.37-musl' => ['CMD ["sh"]'],
      'nginx:1.28' => ['CMD ["nginx", "-g", "daemon off;"]', 'STOPSIGNAL SIGQUIT'],
      'postgres:15' => ['ENTRYPOINT ["/start"]', 'STOPSIGNAL SIGINT', 'VOLUME /var/lib/postgresql/data',
                        "ENV PGDATA=/var/lib/postgresql/data PATH=/usr/local/bin:/bin:/#{POSTGRES}/bin"]
    }.freeze

    def initialize(dir)
      @dir = dir
      pack('busybox:1.37-musl', [])
      pack('nginx:1.28', ['usr/sbin/nginx']) { |root| FileUtils.mkdir_p(NGINX_DIRS.map { |path| root + path }) }
      pack('postgres:15', POSTGRES_FILES) { |root| File.write("#{root}/start", START_POSTGRES, perm: 0o755) }
    end

    def import_into(engine)
      SETTINGS.each do |name, settings|
        engine.docker('import', *settings.map { |setting| "--change=#{setting}" }, "#{@dir}/#{name}.tar.gz", name)
      end
    end

    private

    def pack(name, files)
      root = File.join(@dir, name)
      add_system(root)
      files.each { |file| add(root, file) }
      yield root if block_given?
      # Otherwise each engine would compress it, and more slowly.
      Command.output({}, 'tar', '--create', '--file', "#{root}.tar.gz", '-I', 'gzip -1', '--directory', root, '.')
    end

    def add_system(root)
      add(root, 'bin/busybox')
      applets = Command.output({}, 'busybox', '--list').split - ['busybox']
      applets.each { |applet| File.symlink('busybox', "#{root}/bin/#{applet}") }
      FileUtils.mkdir_p(%W[#{root}/etc #{root}/run #{root}/tmp])
      File.chmod(0o1777, "#{root}/tmp")
      users = { root: 0, postgres: 999, nobody: 65_534 }
      File.write("#{root}/etc/passwd", users.map { |user, id| "#{user}:x:#{id}:#{id}::/:/bin/sh\n" }.join)
      File.write("#{root}/etc/group", "root:x:0:\npostgres:x:999:\nnogroup:x:65534:\n")
    end

    def add(root, file)
      source = ROOTS.map { |part| File.join(part, file) }.find { |path| File.exist?(path) }
      raise Error, "The lab has no #{file}. Run scripts/lab/install." unless source

      copy(source, File.join(root, file))
      libraries_of(source).each { |path| copy(path, root + path.sub(%r{\A#{Regexp.escape(CACHE)}/[^/]+}, '')) }
    end

    def libraries_of(program)
      search = ROOTS.flat_map { |part| Dir[File.join(part, '{usr/,}lib/*-linux-gnu')] }.join(':')
      Command.run({ 'LD_LIBRARY_PATH' => search }, 'ldd', program).stdout.scan(%r{(/\S+) \(0x}).flatten
    end

    def copy(source, target)
      FileUtils.mkdir_p(File.dirname(target))
      FileUtils.cp_r(File.realpath(source), target, preserve: true) unless File.exist?(target)
    end
  end
end
