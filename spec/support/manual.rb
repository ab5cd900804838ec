# frozen_string_literal: true

# The examples in the README and in docs/, with each image renamed by `registry[image]`.
class Manual
  Example = Struct.new(:page, :language, :text)

  FENCE = /^```(\w+)\n(.*?)^```/m.freeze
  ELSEWHERE = %r{\b(?:registry|ci|prod)\.example\.(?:com|org)/[\w/]+:[\w.]+}.freeze
  ON_DOCKER_HUB = %r{(?<![/\w])(?:nginx|postgres|busybox|debian):\d[\d.]*}.freeze
  IMAGE = Regexp.union(ELSEWHERE, ON_DOCKER_HUB).freeze
  # docker::image takes its tag in a parameter.
  IMAGE_OR_TITLE = Regexp.union(IMAGE, /(?<=docker::image \{ ')\w+/).freeze

  def initialize(registry)
    @registry = registry
    @examples = Dir[File.expand_path('../../{README,docs/*}.md', __dir__)].sort.flat_map do |page|
      File.read(page, encoding: 'UTF-8').scan(FENCE).map { |block| Example.new(File.basename(page), *block) }
    end
  end

  # Their names within the lab's registry.
  def images
    @examples.flat_map { |example| example.text.scan(IMAGE) }.uniq
  end

  # `fleet` needs PuppetDB, which spec/fleet has.
  def commands
    written_in('sh', 'console', 'text').flat_map do |example|
      lines = example.text.scan(%r{^(?:\$ )?(?:bin/)?((?:\w+=\S+ )?docker-digest (?!fleet).*)}).flatten
      lines.map { |line| Example.new(example.page, 'sh', line) }
    end
  end

  # Each with the resources that it assumes.
  def manifests
    app = "docker::run { 'app': image => '#{@registry['registry.example.com/app:latest']}' }"
    written_in('puppet').map do |example|
      ['include docker', (app if example.text.include?("Docker::Run['app']")), example.text].join("\n")
    end
  end

  def hiera_data
    written_in('yaml').select { |example| example.text.include?('docker_image_digest::') }
  end

  def settings
    written_in('yaml').select { |example| %w[settings.md resident.md].include?(example.page) }
  end

  def dockerfile
    written_in('dockerfile').first.text
  end

  private

  def written_in(*languages)
    @examples.select { |example| languages.include?(example.language) }.map do |example|
      Example.new(example.page, example.language, example.text.gsub(IMAGE_OR_TITLE) { |name| @registry[name] })
    end
  end
end
