# @summary Merges the entries that name one image into one.
#
# Lists of names are joined. For any other attribute the later entry wins, which after a deep merge is the entry from
# the higher level of Hiera.
#
# @api private
# @param images The entries as written.
# @param namevar The attribute that names an entry in place of its title.
# @return For each canonical reference, the `titles` that it was given and its `attributes`.
function docker_image_digest::merge_spellings(Docker_image_digest::Images $images, String $namevar = 'image') >> Hash[String, Hash] {
  $images.reduce({}) |$merged, $entry| {
    $given = $entry[1].lest || { {} }
    $image = docker_image_digest::canonical($given[$namevar].lest || { $entry[0] })
    $known = $merged[$image].lest || { { 'titles' => [], 'attributes' => {} } }

    $shared = ['containers', 'services', 'local_tags'].filter |$name| { $given[$name] and $known['attributes'][$name] }
    $lists = $shared.map |$name| { [$name, [$known['attributes'][$name], $given[$name]].flatten.unique] }

    $merged + {
      $image => {
        'titles'     => $known['titles'] + [$entry[0]],
        'attributes' => $known['attributes'] + $given + Hash($lists),
      },
    }
  }
}
