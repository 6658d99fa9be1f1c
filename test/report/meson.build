test('report', find_program('run'), args: herald_program, suite: 'report', timeout: 60)
