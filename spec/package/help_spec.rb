# frozen_string_literal: true

require 'pty'
require_relative 'support/dist'

RSpec.describe "The packages' help" do
  def man(page)
    Dist.run('man', '--warnings', '--no-hyphenation', '--manpath', Dist.unpacked('usr/share/man'), page)
  end

  # The arguments that the command gets if someone types this at the shell's prompt.
  def completed(shell, set_up, typed)
    PTY.spawn({ 'TERM' => 'dumb', 'HISTFILE' => File::NULL }, *shell, '-i') do |screen, keyboard, pid|
      keyboard.puts(set_up, 'docker-digest() { printf "<%s>\n" "$*"; }', "docker-digest #{typed}")
      return Timeout.timeout(60) { screen.each_line.lazy.filter_map { |line| line[/<([a-z].*)>/, 1] }.first }
    ensure
      Process.kill('KILL', pid)
    end
  end

  it 'has a man page for each command, which renders' do
    help = Dist.run(Dist.unpacked('usr/bin/docker-digest'), '--help')
    commands = help[/^Commands:\n(.*?)\n\n/m, 1].scan(/^  (\S+)/).flatten
    expect(commands).to include('check', 'serve')
    expect(man('docker-digest')).to include(*commands.map { |command| "docker-digest-#{command}(1)" })
    commands.each do |command|
      expect(man("docker-digest-#{command}")).to include("docker-digest #{command}", '--config=FILE')
        .and(satisfy('have no warning') { |page| !page.match?(/^(troff|man):/) })
    end
    %w[sync rollback].each do |command|
      expect(man("docker-digest-#{command}")).to match(/^EXAMPLES\n +docker-digest #{command} /)
    end
  end

  it 'completes commands and options in bash' do
    set_up = "source #{Dist.unpacked('usr/share/bash-completion/completions/docker-digest')}"
    expect(completed(%w[bash --norc], set_up, "syn\t--dry\t")).to eq('sync --dry-run')
  end

  it 'completes commands, options and directories in zsh' do
    set_up = "fpath+=#{Dist.unpacked('usr/share/zsh/vendor-completions')}; autoload compinit; compinit -u -D"
    expect(completed(%w[zsh -f], set_up, "syn\t--dry\t--state\t/et\t")).to eq('sync --dry-run --state-dir=/etc')
  end
end
