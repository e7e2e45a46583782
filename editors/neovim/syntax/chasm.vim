" Highlighting for Chasm.
if exists('b:current_syntax')
  finish
endif
let b:current_syntax = 'chasm'

syntax keyword chasmKeyword and break case continue def defp defstruct do else elsif end enum extern for if import in
syntax keyword chasmKeyword match not or return when while
syntax keyword chasmBoolean true false
syntax keyword chasmNil nil
syntax match chasmType /\<\u\w*\|\<\%(int\|float\|f32\|f64\|bool\|atom\|string\|str\|strbuild\|void\)\>/
syntax match chasmLifetime /\%(::\s*\)\@8<=\%(frame\|script\|persistent\|ref\)\>/
syntax match chasmFunction /\<[a-z_]\w*\ze(/
" These are names anywhere else.
syntax match chasmKeyword /\<with\ze\s*{\|\<fn\ze(\|\<defclass\ze\s\+\h\w*\s*\%(do\>\|\[\)/
syntax match chasmKeyword /\%(\<import\s*"[^"]*"\s*\)\@200<=as\>/
syntax match chasmKeyword /\%(\<for\>.*\.\..*[0-9A-Za-z_)\]]\s\+\)\@200<=\%(\<do\>.*\|\<by\s\+\)\@200<!by\>/
syntax match chasmAttribute /@\h\w*/
syntax match chasmAtom /[0-9A-Za-z_:]\@1<!:\h\w*/
syntax match chasmNumber /\<\%(0[xXbB][0-9A-Fa-f_]\+\|\d[0-9_]*\%(\.\d[0-9_]*\)\=\%([eE][+-]\=\d\+\)\=\)/
syntax match chasmComment /#.*/ contains=@Spell
syntax match chasmEscape /\\./ contained
syntax match chasmSpecification /[0-9A-Za-z_)\]"}]\@1<=:[^{}()"]*\ze}/ contained containedin=chasmHole
syntax region chasmBraces start=/{/ end=/}/ transparent contains=TOP
syntax region chasmHole matchgroup=chasmEscape start=/#{/ end=/}/ oneline contained contains=TOP
syntax region chasmString start=/"/ end=/"\|$/ contains=chasmEscape,chasmHole
syntax region chasmString start=/"""/ end=/"""/
syntax sync fromstart

highlight default link chasmKeyword Keyword
highlight default link chasmBoolean Boolean
highlight default link chasmNil Constant
highlight default link chasmType Type
highlight default link chasmLifetime StorageClass
highlight default link chasmFunction Function
highlight default link chasmAttribute Identifier
highlight default link chasmAtom Constant
highlight default link chasmNumber Number
highlight default link chasmComment Comment
highlight default link chasmEscape Special
highlight default link chasmSpecification Special
highlight default link chasmString String
