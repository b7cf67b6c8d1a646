package doctor

const makePrivate = `icacls "%s" /inheritance:r /grant:r "%%USERNAME%%:(OI)(CI)F"`
