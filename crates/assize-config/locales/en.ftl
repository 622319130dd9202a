## Progress and notes

config-differs = note: { $file } in the work tree is not the configuration in force, which comes from the base. To use it, pass --config { $file }

## Rules, policy and waivers

policy-replaces = note: the central policy overrules this repository in: { $sections }
