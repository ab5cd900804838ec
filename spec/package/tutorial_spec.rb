# frozen_string_literal: true

require_relative '../support/manual'
require_relative 'support/dist'
require_relative 'support/tutorial_images'

Acceptance.describe 'The tutorial', pairs: [Acceptance::NEWEST] do
  def host_class
    Lab::BareHost
  end

  # Each block of commands, with the lines of output that the page shows after it.
  def steps
    blocks = File.read("#{Lab::CHECKOUT}/docs/tutorial.md", encoding: 'UTF-8').scan(Manual::FENCE)
    blocks.slice_before { |language, _| language == 'sh' }.map do |(_, commands), (_, shown)|
      [commands, shown.to_s.lines(chomp: true)]
    end
  end

  # `…` stands for any text.
  def pattern(line)
    Regexp.new(line.split('…').map { |part| Regexp.escape(part.strip) }.join('.*'))
  end

  before(:context) do
    TutorialImages.new(Dir.mktmpdir).import_into(engine)
    # The machine's only user is root.
    host.write('bin/sudo', %(#!/bin/sh\nexec "$@"\n), perm: 0o755)
    plugins, = FileUtils.mkdir_p(host.machine.file('/usr/libexec/docker/cli-plugins'))
    File.symlink("#{Lab::CACHE}/plugins/usr/libexec/docker/cli-plugins/docker-buildx", "#{plugins}/docker-buildx")
    FileUtils.cp(Dist[:deb], host.machine.file('/srv'))
  end

  it 'works as written, on a machine that has only Docker' do
    expect(steps.flat_map(&:last)).to include('Hello from version 1', 'Hello from version 2')

    steps.each do |commands, shown|
      result = host.run('bash', '-ec', "exec 2>&1; cd /srv\n#{commands}")
      raise "#{commands}failed with:\n#{result.output}" unless result.status.zero?

      shown.each { |line| expect(result.output).to match(pattern(line)) }
    end
  end
end
