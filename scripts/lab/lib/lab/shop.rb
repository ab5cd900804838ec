# frozen_string_literal: true

require 'json'
require 'net/http'
require 'tmpdir'
require_relative 'base_images'

module Lab
  # A copy of examples/shop on a host, and a second engine that builds its images. It takes the lab's port 8080.
  class Shop
    EXAMPLE = File.join(CHECKOUT, 'examples/shop')
    PORT = 8080

    def initialize(host, engine, registry)
      @host = host
      @engine = engine
      @builder = Engine.new('containerd', Dir.mktmpdir)
      images = BaseImages.new(Dir.mktmpdir)
      [@builder, engine].map { |each| Thread.new { images.import_into(each) } }.each(&:join)
      copy_example(registry)
    end

    def path(name)
      @host.path("shop/#{name}")
    end

    # `edits` replace files under app/, for this build only.
    def publish(revision, *names, edits: {})
      originals = edits.to_h { |name, _| [name, File.read(path("app/#{name}"))] }
      write_app(edits)
      Command.output({ 'DOCKER_HOST' => @builder.url }, path('publish'), revision.to_s, *names)
    ensure
      write_app(originals.to_h)
    end

    def write_app(files)
      files.each { |name, content| File.write(path("app/#{name}"), content) }
    end

    def compose(*arguments)
      @host.run('docker', 'compose', '--project-directory', path(''), *arguments)
    end

    def up
      result = compose('--progress=quiet', 'up', '--detach', '--wait')
      raise Error, "The shop did not start:\n#{result.output}#{compose('logs').output}" unless result.status.zero?
    end

    # The body of the proxy's answer. With `data`, the request is a POST.
    def request(path, data = nil)
      Net::HTTP.start('127.0.0.1', PORT, open_timeout: 5, read_timeout: 5, max_retries: 0) do |http|
        (data ? http.post(path, data, 'Content-Type' => 'text/plain') : http.get(path)).tap(&:value).body
      end
    end

    def query(sql)
      @engine.docker('exec', 'shop-db-1', 'psql', '--username=postgres', '-At', '--command', sql, 'shop')
    end

    def stop
      @builder.stop
    end

    private

    def copy_example(registry)
      FileUtils.cp_r(EXAMPLE, path('').chomp('/'))
      %w[compose.yaml config.yaml publish].map { |name| path(name) }.each do |file|
        File.write(file, File.read(file).gsub('registry.example.com', registry.address))
      end
      File.write(path('.env'), "DB_PASSWORD=lab\n")
    end
  end
end
