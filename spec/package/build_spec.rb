# frozen_string_literal: true

require_relative 'support/dist'

RSpec.describe 'scripts/package' do
  it 'makes the same jar and module from a copy elsewhere, whose files have other times and modes' do
    copy = "#{Dir.mktmpdir}/another checkout"
    archive = "#{copy}.tar"
    FileUtils.mkdir(copy)
    Dist.run('tar', '--create', '--file', archive, '--directory', Lab::CHECKOUT, '--mode=go=',
             '--exclude=target', '--exclude=./dist', '--exclude=.git', '.')
    Dist.run('tar', '--extract', '--touch', '--file', archive, '--directory', copy)
    Dist.run("#{copy}/scripts/package", 'jar', 'module', env: { 'TZ' => 'Asia/Tokyo', 'LC_ALL' => 'C' })

    names = %i[jar module].map { |artefact| File.basename(Dist[artefact]) }
    expect(Dir.children("#{copy}/dist")).to contain_exactly(*names, 'SHA256SUMS')
    expect(File.readlines("#{Dist::DIR}/SHA256SUMS")).to include(*File.readlines("#{copy}/dist/SHA256SUMS"))
  end

  it 'explains invalid arguments' do
    { %w[apk] => "'apk' is not known", %w[--revision 0] => 'a number from 1', %w[--output] => 'a directory' }
      .each do |arguments, cause|
        result = Lab::Command.run({}, "#{Lab::CHECKOUT}/scripts/package", *arguments)
        expect(result).to have_attributes(status: 1, stderr: include(cause, 'Usage:'))
      end
  end
end
